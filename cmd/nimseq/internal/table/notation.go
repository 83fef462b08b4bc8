package table

import (
	"errors"
	"fmt"
	"strings"
)

// scanNotation tries each notation on a line, from the most particular to bare cells.
func (s *scanner) scanNotation(content string) error {
	if ok, err := s.scanPairs(content); ok || err != nil {
		return err
	}
	if m := rowLabel.FindStringSubmatch(strings.TrimSpace(content)); m != nil && s.depth == 0 {
		rest := strings.TrimSpace(content)[len(m[0]):]
		// "5 | 4 | 7" is three columns, and "5 | 1 217" two.
		columns := strings.Contains(m[0], "|") && m[3] == "" && (strings.Contains(rest, "|") || isNumber(rest))
		if values := cells(rest); !columns && isData(values) {
			f := labelled
			if m[1] != "" {
				f = indexed
			} else if m[3] != "" {
				f = added
			}
			s.take(f, append([]string{m[1] + m[2]}, values...))
			return nil
		}
	}
	name, rest := cutName(content)
	if ok, err := s.scanPairs(rest); ok || err != nil {
		return err
	}
	if inner := strings.TrimSpace(rest); s.depth > 0 || strings.IndexAny(inner, openers) == 0 {
		if inside := bracketCells(inner); len(inside) > 0 && !s.started() && !isData(inside) {
			return s.scanWords(content, false)
		}
		s.name(name)
		return s.scanBrackets(inner)
	}
	return s.scanCells(name, rest)
}

// scanPairs takes a line that is made of entries such as "G(5) = 4".
func (s *scanner) scanPairs(content string) (ok bool, err error) {
	var entries [][]string
	whole := strings.TrimSpace(content)
	for m := pairEntry.FindStringSubmatch(content); m != nil; m = pairEntry.FindStringSubmatch(content) {
		entries, content = append(entries, m), content[len(m[0]):]
	}
	switch {
	case content != "" && len(entries) > 1:
		return false, fmt.Errorf("%.30q is not an entry like those before it; mend it", content)
	case content != "" || len(entries) == 0:
		return false, nil
	}
	if !s.started() {
		s.firstEntry = title{s.line, whole}
	}
	for _, m := range entries {
		f := paired
		if isValueName(m[1]) {
			f = called
		}
		s.take(f, []string{m[2] + m[3], m[4]})
	}
	s.depth = 0
	return true, nil
}

// scanBrackets makes a row of each innermost bracket. A line's end parts only the outermost.
func (s *scanner) scanBrackets(text string) error {
	s.bracketed = true
	runsOn := strings.HasSuffix(text, ",")
	for text != "" {
		at := strings.IndexAny(text, brackets+";")
		if at < 0 {
			at = len(text)
		}
		if strings.Contains(strings.ReplaceAll(text[:at], " ", ""), ",,") {
			return errors.New("a number is missing; fill the gap")
		}
		if s.open = append(s.open, bracketCells(strings.TrimRight(text[:at], ".~"))...); at == len(text) {
			break
		}
		s.take(bare, s.open)
		s.open = nil
		if strings.IndexByte(openers, text[at]) >= 0 {
			s.depth++
		} else if text[at] != ';' {
			s.depth = max(s.depth-1, 0)
		}
		text = text[at+1:]
	}
	if s.depth <= 1 && len(s.open) > 0 {
		s.flat = s.flat || runsOn
		s.take(bare, s.open)
		s.open = nil
	}
	return nil
}
