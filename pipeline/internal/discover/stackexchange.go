package discover

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/refshelf/refshelf/pipeline/internal/fetch"
	"github.com/refshelf/refshelf/sanitize/trust"
)

const (
	maxQuestions       = 3
	answersPerQuestion = 2
)

// stackPost is a question or an answer.
type stackPost struct {
	QuestionID        int64 `json:"question_id"`
	AnswerID          int64 `json:"answer_id"`
	Title, Link, Body string
	Tags              []string
	Score             int
	Accepted          bool   `json:"is_accepted"`
	License           string `json:"content_license"`
	Owner             struct {
		Name string `json:"display_name"`
	}
}

type stackReply struct {
	Items   []stackPost
	HasMore bool `json:"has_more"`
	Quota   *int `json:"quota_remaining"`
	Backoff int
}

// stackExchange returns the best answers to the questions that fit the topic, each credited to its author.
func (p *provider) stackExchange(ctx context.Context, s search) ([]Lead, error) {
	var questions []stackPost
	var ids []string
	for page, more := 1, true; more && page <= maxResultPages && len(questions) == 0; page++ {
		reply, err := p.askStackExchange(ctx, "/2.3/search/advanced",
			url.Values{"q": {s.query(200)}, "sort": {"relevance"}, "answers": {"1"}, "pagesize": {"10"}, "page": {strconv.Itoa(page)}})
		if err != nil {
			return nil, err
		}
		for _, question := range reply.Items {
			question.Title = html.UnescapeString(question.Title)
			if len(questions) < maxQuestions && question.Score >= 0 && s.heldBy(question.Title+" "+strings.Join(question.Tags, " ")) >= 0.5 &&
				p.tierOfPost(question.Link) != trust.Reject {
				questions, ids = append(questions, question), append(ids, strconv.FormatInt(question.QuestionID, 10))
			}
		}
		more = reply.HasMore
	}
	if len(questions) == 0 {
		return nil, nil
	}
	reply, err := p.askStackExchange(ctx, "/2.3/questions/"+strings.Join(ids, ";")+"/answers",
		url.Values{"sort": {"votes"}, "order": {"desc"}, "filter": {"withbody"}, "pagesize": {"50"}})
	var leads []Lead
	for _, question := range questions {
		for _, answer := range bestAnswers(reply.Items, question.QuestionID) {
			link, _ := url.Parse(citation(question.Link))
			link.Path, link.RawQuery = "/a/"+strconv.FormatInt(answer.AnswerID, 10), ""
			// The title is what a citation shows, so the credit goes there.
			title := fmt.Sprintf("%s (answer by %s, %s)", question.Title,
				cmp.Or(html.UnescapeString(answer.Owner.Name), "an unnamed user"), cmp.Or(answer.License, "CC BY-SA"))
			leads = append(leads, Lead{URL: link.String(), Title: title, Body: htmlPage(title, answer.Body), ContentType: htmlType,
				Tier: p.tierOfPost(question.Link), Subject: s.subject})
		}
	}
	return leads, err
}

// bestAnswers puts the accepted answer first, and leaves out those voted down.
func bestAnswers(all []stackPost, question int64) []stackPost {
	answers := slices.DeleteFunc(slices.Clone(all), func(a stackPost) bool { return a.QuestionID != question || a.Score < 0 || a.Body == "" })
	slices.SortStableFunc(answers, func(a, b stackPost) int {
		switch {
		case a.Accepted == b.Accepted:
			return b.Score - a.Score
		case a.Accepted:
			return -1
		}
		return 1
	})
	return answers[:min(len(answers), answersPerQuestion)]
}

func (p *provider) askStackExchange(ctx context.Context, method string, query url.Values) (stackReply, error) {
	query.Set("site", "stackoverflow")
	if p.key != "" {
		query.Set("key", p.key)
	}
	// A backoff binds only the method that it came with.
	pace := &p.pace
	if strings.HasSuffix(method, "/answers") {
		pace = &p.answersPace
	}
	if err := pace.wait(ctx); err != nil {
		return stackReply{}, err
	}
	reply, _, err := getJSON[stackReply](ctx, p, fetch.Request{URL: endpoint(p.base, method, query)})
	pace.rest(time.Duration(reply.Backoff) * time.Second)
	if reply.Quota != nil && *reply.Quota == 0 {
		p.pace.rest(time.Hour)
	}
	var fault struct {
		Name    string `json:"error_name"`
		Message string `json:"error_message"`
	}
	if json.Unmarshal(refusal(err).Body, &fault) == nil && fault.Name == "throttle_violation" {
		seconds := 60
		if _, rest, ok := strings.Cut(fault.Message, "available in "); ok {
			_, _ = fmt.Sscan(rest, &seconds) // The minute stands if no number follows.
		}
		err = p.throttle(time.Duration(seconds) * time.Second)
	}
	return reply, err
}
