// Package manpage sets a command's help as a manual page, so that the two cannot differ.
package manpage

import (
	"fmt"
	"strings"

	"github.com/urfave/cli/v2"
)

// Pages returns the text of each page by its name, such as nimseq-run, in the language of man(7).
func Pages(app *cli.App, version string) map[string]string {
	pages := map[string]string{}
	var commands string
	var names []string
	for _, command := range app.VisibleCommands() {
		if command.Name == "help" {
			continue
		}
		name, synopsis := app.Name+"-"+command.Name, app.Name+" "+command.Name+" "+command.ArgsUsage+" [FLAGS]"
		pages[name] = opening(name, version, command.Usage, synopsis, command.Description) + flags(command) + seeAlso(app.Name)
		commands += entry(command.Name, command.Usage)
		names = append(names, name)
	}
	pages[app.Name] = opening(app.Name, version, app.Usage, app.UsageText, app.Description) + ".SH COMMANDS\n" + commands + seeAlso(names...)
	return pages
}

// opening keeps the indented lines of a description as they are.
func opening(name, version, summary, synopsis, description string) string {
	var b strings.Builder
	fmt.Fprintf(&b, ".TH %s 1 \"\" \"nimseq %s\"\n", strings.ToUpper(name), version)
	fmt.Fprintf(&b, ".SH NAME\n%s \\- %s\n", name, escaped(summary))
	fmt.Fprintf(&b, ".SH SYNOPSIS\n%s\n", escaped(synopsis))
	b.WriteString(".SH DESCRIPTION\n")
	writeText(&b, description)
	return b.String()
}

func flags(command *cli.Command) (section string) {
	for _, flag := range command.VisibleFlags() {
		term, meaning, _ := strings.Cut(flag.String(), "\t")
		section += entry(term, meaning)
	}
	if section == "" {
		return ""
	}
	return ".SH FLAGS\n" + section
}

func entry(term, meaning string) string {
	return fmt.Sprintf(".TP\n\\fB%s\\fR\n%s\n", escaped(term), escaped(meaning))
}

func seeAlso(names ...string) string {
	return fmt.Sprintf(".SH SEE ALSO\n.BR %s (1)\n", strings.Join(names, " (1),\n.BR "))
}

func writeText(b *strings.Builder, text string) {
	for i, paragraph := range strings.Split(text, "\n\n") {
		if i > 0 {
			b.WriteString(".PP\n")
		}
		prose, example, hasExample := strings.Cut(paragraph, "\n ")
		b.WriteString(escaped(prose) + "\n")
		if hasExample {
			fmt.Fprintf(b, ".EX\n %s\n.EE\n", escapes.Replace(example))
		}
	}
}

// escapes keep the characters that roff would read as commands, or set in a form that a shell does not take.
var escapes = strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "^", `\(ha`, "~", `\(ti`, "\n.", "\n\\&.")

func escaped(text string) string {
	if strings.HasPrefix(text, ".") {
		return `\&` + escapes.Replace(text)
	}
	return escapes.Replace(text)
}
