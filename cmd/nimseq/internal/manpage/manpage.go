// Package manpage sets a command's help as a manual page, so that the two cannot differ.
package manpage

import (
	"fmt"
	"strings"
)

// Page is the help of one command.
type Page struct {
	// Name is that of the page, such as nimseq-run.
	Name, Summary, Synopsis string
	Version                 string
	// Description is plain text, whose indented lines are kept as they are.
	Description string
	Lists       []List
	SeeAlso     []string
}

// List is a section of terms, such as flags.
type List struct {
	Title   string
	Entries []Entry
}

// Entry is one term of a List.
type Entry struct{ Term, Meaning string }

// Roff returns the page in the language of man(7).
func (p *Page) Roff() []byte {
	var b strings.Builder
	fmt.Fprintf(&b, ".TH %s 1 \"\" \"nimseq %s\"\n", strings.ToUpper(p.Name), p.Version)
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n", p.Name, line(p.Summary))
	fmt.Fprintf(&b, ".SH SYNOPSIS\n%s\n", line(p.Synopsis))
	b.WriteString(".SH DESCRIPTION\n")
	writeText(&b, p.Description)
	for _, list := range p.Lists {
		fmt.Fprintf(&b, ".SH %s\n", strings.ToUpper(list.Title))
		for _, entry := range list.Entries {
			fmt.Fprintf(&b, ".TP\n\\fB%s\\fR\n%s\n", line(entry.Term), line(entry.Meaning))
		}
	}
	fmt.Fprintf(&b, ".SH SEE ALSO\n.BR %s (1)\n", strings.Join(p.SeeAlso, " (1),\n.BR "))
	return []byte(b.String())
}

func writeText(b *strings.Builder, text string) {
	for i, paragraph := range strings.Split(text, "\n\n") {
		if i > 0 {
			b.WriteString(".PP\n")
		}
		prose, example, hasExample := strings.Cut(paragraph, "\n ")
		writeLines(b, prose)
		if hasExample {
			b.WriteString(".EX\n")
			writeLines(b, " "+example)
			b.WriteString(".EE\n")
		}
	}
}

func writeLines(b *strings.Builder, text string) {
	for each := range strings.SplitSeq(text, "\n") {
		b.WriteString(line(each) + "\n")
	}
}

// escapes keep the characters that roff would read as commands, or set in a form that a shell does not take.
var escapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "^", `\(ha`, "~", `\(ti`)

func line(text string) string {
	if strings.HasPrefix(text, ".") {
		return `\&` + escapes.Replace(text)
	}
	return escapes.Replace(text)
}
