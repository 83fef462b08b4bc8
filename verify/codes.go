package verify

import (
	"context"
	"encoding/json"

	"nimseq/engine/game"
	"nimseq/engine/period"
	"nimseq/verify/internal/codes"
)

// codesFormat is that of the certificates of hexadecimal and repeating codes, which no run has.
const codesFormat = 2

// proveFile checks the text of a certificate file, of either format.
func (a *audit) proveFile(ctx context.Context, text []byte) error {
	var file certificateFile
	err := json.Unmarshal(text, &file)
	switch {
	case file.Format != codesFormat || isOctal(file.Game):
		p, err := readProof(text)
		if err != nil {
			return err
		}
		return a.prove(ctx, p)
	case err != nil:
		return refute("is malformed")
	}
	return a.proveCode(ctx, file.Certificate)
}

func isOctal(text string) bool {
	g, err := game.Parse(text)
	_, ok := g.Octal()
	return err == nil && ok
}

func (a *audit) proveCode(ctx context.Context, c period.Certificate) error {
	p, err := codes.Read(c)
	if err != nil {
		return err
	}
	c = p.Certificate
	a.result.Game, a.result.Method = c.Game, Plain
	a.begin(c.Heaps, 0)
	if err := p.Check(ctx, a.advanced); err != nil {
		return err
	}
	a.result.Heaps = c.Heaps
	a.result.Coverage = cover([]receipt{{Range: Range{0, c.Heaps}, Method: Plain}}, c.Heaps)
	a.result.Period = &Period{Certificate: c, Method: Plain, Unwitnessed: []Range{}, Complete: true}
	return nil
}
