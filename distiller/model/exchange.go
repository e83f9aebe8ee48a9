package model

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptrace"
	"net/url"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"kedge/internal/jsonscan"
	"kedge/internal/text"
)

// exchange is the library's HTTP client for one request. It adds what the library
// cannot send, caps the response's size, and keeps the response, because the library
// loses the message of an error that comes with a 200.
type exchange struct {
	// query is that of the server's address.
	query url.Values
	key   string

	// connected is false if the request cannot have reached the server.
	connected atomic.Bool
	// status is 0 until a whole response has come.
	status int
	header http.Header
	body   string
}

func (e *exchange) Do(request *http.Request) (*http.Response, error) {
	trace := &httptrace.ClientTrace{GotConn: func(httptrace.GotConnInfo) { e.connected.Store(true) }}
	request = request.Clone(httptrace.WithClientTrace(request.Context(), trace))
	request.URL.RawQuery = e.query.Encode()
	// Azure takes a key in a header of its own.
	if e.key != "" && e.query.Has("api-version") {
		request.Header.Set("Api-Key", e.key)
	}
	// A redirect would send a session's words to a host that the user did not choose.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReply))
	if err != nil {
		return nil, err
	}
	if jsonscan.TooDeep(string(body)) {
		return nil, jsonscan.ErrDeep
	}
	e.status = response.StatusCode
	e.header = response.Header
	e.body = string(body)
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// cost is what the server counted, or else what its answer implies.
func (e *exchange) cost() int {
	usage := gjson.Get(e.body, "usage")
	// Gemini counts thinking only in the total.
	reported := max(sumTokens(usage, "prompt_tokens", "completion_tokens"), sumTokens(usage, "total_tokens"))
	f := e.failure()
	switch {
	case reported > 0:
		return reported
	case !e.connected.Load():
		return 0
	case f == nil || f.badGeneration():
		return unknownCost
	// The status of the response decides, since an error inside a 200 came after the model began.
	case turnedAway(e.status) || f.overflow():
		return 0
	}
	return unknownCost
}

// retryAfter is how long the server asks to be left alone, or 0.
func (e *exchange) retryAfter() time.Duration {
	if wait := parseWait(e.header.Get("Retry-After-Ms"), time.Millisecond); wait > 0 {
		return wait
	}
	after := e.header.Get("Retry-After")
	if at, err := http.ParseTime(after); err == nil {
		return max(time.Until(at), 0)
	}
	return parseWait(after, time.Second)
}

func parseWait(number string, unit time.Duration) time.Duration {
	if count, err := strconv.ParseFloat(number, 64); err == nil && count > 0 {
		return time.Duration(min(count*float64(unit), float64(text.Day)))
	}
	return 0
}

// hideKey takes the key out of a server's words, since some repeat it.
func (e *exchange) hideKey(words string) string {
	if e.key == "" {
		return words
	}
	return strings.ReplaceAll(words, e.key, "[key]")
}
