package api

import (
	"context"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/lakepact/lakepact/internal/lists"
)

// pages reads to the last page. A page may be empty and still have another after it.
// Each is decoded while the next is on its way.
func pages[T any](ctx context.Context, c *Client, path, field string, query url.Values) ([]T, error) {
	var decoding errgroup.Group
	var decoded []*[]T
	for seen := map[string]bool{}; ; {
		var page map[string]json.RawMessage
		if err := c.get(ctx, path, query, &page); err != nil {
			return nil, err
		}
		read := func(name string, into any) error {
			if text, ok := page[name]; ok {
				if err := json.Unmarshal(text, into); err != nil {
					return fmt.Errorf("reading a page of %s: %w", path, err)
				}
			}
			return nil
		}
		items, next := new([]T), ""
		decoded = append(decoded, items)
		decoding.Go(func() error { return read(field, items) })
		if err := read("next_page_token", &next); err != nil {
			return nil, err
		}
		if next == "" {
			break
		}
		if seen[next] {
			return nil, fmt.Errorf("the pages of %s run in a circle", path)
		}
		seen[next] = true
		query.Set("page_token", next)
	}
	if err := decoding.Wait(); err != nil {
		return nil, err
	}
	return slices.Concat(lists.Map(decoded, func(items *[]T) []T { return *items })...), nil
}
