// Package endpoint reads the address that a user gives for a model's server.
package endpoint

import (
	"errors"
	"net/netip"
	"net/url"
	"slices"
	"strings"
)

// The reasons not to ask an endpoint. Neither quotes its address, which may hold a key.
var (
	ErrInvalid = errors.New("its address is not an http or https URL")
	ErrRemote  = errors.New("it is not on this machine, and refshelf is offline")
)

// Resolve returns the address of a method such as /embeddings. base may come with or without
// a version such as /v1, or be the whole address. Offline, it must be on this machine.
func Resolve(base, method string, offline bool) (string, error) {
	address, err := url.Parse(base)
	if err != nil || address.Host == "" || address.Scheme != "http" && address.Scheme != "https" {
		return "", ErrInvalid
	}
	ip, _ := netip.ParseAddr(address.Hostname()) // A name is no loopback address.
	if offline && address.Hostname() != "localhost" && !ip.IsLoopback() {
		return "", ErrRemote
	}
	path := strings.TrimRight(address.Path, "/")
	if !strings.HasSuffix(path, method) {
		if !slices.ContainsFunc(strings.Split(path, "/"), isVersion) {
			path += "/v1"
		}
		path += method
	}
	address.Path = path
	return address.String(), nil
}

// isVersion is true for v1, v4 and v1beta.
func isVersion(element string) bool {
	return len(element) > 1 && element[0] == 'v' && '0' <= element[1] && element[1] <= '9'
}
