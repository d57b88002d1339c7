package limits

import (
	"fmt"
	"strings"
)

// markdown writes CommonMark with GitHub's tables. Anchors and direction, which it has no way to
// say, are HTML.
func (p *Page) markdown() []byte {
	parts := []string{"# " + p.title}
	for _, each := range p.blocks {
		switch b := each.(type) {
		case heading:
			parts = append(parts, `<a id="`+b.anchor+`"></a>`, strings.Repeat("#", b.level)+" "+p.inline(b.text))
		case paragraph:
			parts = append(parts, p.inline(line(b)))
		case list:
			items := make([]string, len(b))
			for i, item := range b {
				items[i] = "- " + p.inline(item)
			}
			parts = append(parts, strings.Join(items, "\n"))
		case table:
			rows := []string{p.row(b.head), strings.Repeat("|---", len(b.head)) + "|"}
			for _, row := range b.rows {
				rows = append(rows, p.row(row))
			}
			parts = append(parts, strings.Join(rows, "\n"))
		}
	}
	text := strings.Join(parts, "\n\n")
	if p.language.Direction() == "rtl" {
		return fmt.Appendf(nil, "<div lang=%q dir=\"rtl\">\n\n%s\n\n</div>\n", p.language, text)
	}
	return []byte(text + "\n")
}

func (p *Page) row(cells []line) string {
	row := "|"
	for _, cell := range cells {
		row += " " + strings.ReplaceAll(p.inline(cell), "|", `\|`) + " |"
	}
	return row
}

// inline leaves words as they are: they are the catalogue's, and all of a policy's text is code.
func (p *Page) inline(spans line) string {
	var out strings.Builder
	for _, s := range spans {
		switch {
		case s.anchor != "":
			out.WriteString("[" + s.text + "](#" + s.anchor + ")")
		case !s.code:
			out.WriteString(s.text)
		case p.language.Direction() == "rtl":
			out.WriteString(`<span dir="ltr">` + fenced(s.text) + "</span>")
		default:
			out.WriteString(fenced(s.text))
		}
	}
	return out.String()
}

// fenced puts text between more backticks than it holds in a row.
func fenced(text string) string {
	fence := "`"
	for strings.Contains(text, fence) {
		fence += "`"
	}
	if len(fence) > 1 {
		text = " " + text + " "
	}
	return fence + text + fence
}
