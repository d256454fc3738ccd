package address

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func TestWhatIsKeptAndWhatIsWithheld(t *testing.T) {
	for _, same := range []string{
		"https://h/a?page=2", "https://h/a?version=3&lang=pt-BR", "https://h/w/index.php?title=Main_Page&oldid=1234567", "https://h/a?view=net-8.0",
		"https://h/a?anything=12", "https://h/a?raw", "https://h/a?shelf=storage", "https://h/@scope/a@1.2#operator==(T)", "https://h/a?id=CVE-2021-44228", "https://h/a;b/c?page=",
		"file:///a?token=x", "npm:zod@3.1",
	} {
		if got := Of(same).String(); got != same {
			t.Errorf("%s became %s", same, got)
		}
	}
	for given, want := range map[string]string{
		"https://me:pw@h/a?page=2&private_token=X#top":               "https://h/a?page=2&private_token=REDACTED#top",
		"https://h/a?X-Amz-Date=20260101T0Z&X-Amz-Expires=60&sig=ab": "https://h/a?X-Amz-Date=REDACTED&X-Amz-Expires=REDACTED&sig=REDACTED",
		"https://h/a;jsessionid=12AB/b?page=2":                       "https://h/a;jsessionid=REDACTED/b?page=2",
		"https://h/a#access_token=abc":                               "https://h/a#access_token=REDACTED",
		"https://h/a?shelf=k7Qx2":                                    "https://h/a?shelf=REDACTED-3a060b",
	} {
		if got := Of(given); got.String() != want || Of(want) != got {
			t.Errorf("%s became %s, want %s", given, got, want)
		}
	}
	if Of("https://h/a?shelf=k7Qx2") == Of("https://h/a?shelf=k7Qx3") {
		t.Error("two pages have one address")
	}
}

func TestARandomTokenIsWithheldUnderAnyName(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, alphabet := range []string{"0123456789abcdef", "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-_", "abcdefghijklmnopqrstuvwxyz", "0123456789"} {
		for range 200 {
			token := make([]byte, 20+random.IntN(20))
			for i := range token {
				token[i] = alphabet[random.IntN(len(alphabet))]
			}
			for _, name := range []string{"page=", "id=", "zz=", "", "next=/a%3Fk%3D"} {
				address := "https://h/a?" + name + string(token)
				if strings.Contains(Of(address).String(), string(token)) || len(Secrets(address)) != 1 {
					t.Fatalf("%s became %s, with secrets %v", address, Of(address), Secrets(address))
				}
			}
		}
	}
}

func TestKeyringRestoresAndHides(t *testing.T) {
	var keys Keyring
	const given = "https://me:hunter2@h/a?k=s3cr3t%2Fx&shelf=storage"
	public := keys.Take(given)
	if got := keys.Restore(public.String()); got != given || !slices.Equal(public.Lacks(), []string{"k"}) {
		t.Errorf("restored %s, lacking %v", got, public.Lacks())
	}
	keys.Take("https://h/?token=abc")
	keys.TakeLink("https://h/x?token=planted")
	for address, want := range map[string]string{
		"https://h/b?token=REDACTED": "https://me:hunter2@h/b?token=abc", "http://h/b?token=REDACTED": "http://h/b?token=REDACTED", "https://h.evil/b?token=REDACTED": "https://h.evil/b?token=REDACTED",
	} {
		if got := keys.Restore(address); got != want {
			t.Errorf("%s is sent as %s", address, got)
		}
	}
	got := keys.Hide("https://h/b").Replace("storage abc: s3cr3t/x, hunter2, /b?token=abc, s3cr3t%252Fx")
	if want := "storage abc: REDACTED, REDACTED, /b?token=REDACTED, REDACTED"; got != want || keys.Hide("https://other/") != nil {
		t.Errorf("got %q", got)
	}
	if got := Scrub("see (https://h/a?token=x), then"); got != "see (https://h/a?token=REDACTED), then" {
		t.Errorf("got %q", got)
	}
}
