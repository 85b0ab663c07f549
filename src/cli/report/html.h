/* Writes HTML in which text is always text, and spells the page's quantities. */
#ifndef YK_CLI_REPORT_HTML_H
#define YK_CLI_REPORT_HTML_H

#include "cli/text.h"
#include "io/output.h"

/* The format is markup, with %s, %d, %.Nf and %%. Every %s is escaped, for an element or a quoted
 * attribute, with controls and stray bytes spelled out. */
void cli_html(yk_output *page, const char *format, ...) __attribute__((format(printf, 2, 3)));

cli_words cli_spell_seconds(double seconds); /* 250 µs; 1.25 s; 22.3 h */
cli_words cli_spell_share(double share);     /* 12%; 0.4% */
cli_words cli_spell_value(double value);     /* 12,000; 0.125; 1e+09 */

/* A table's cell with a bar as long as `share`, in a CSS class. */
void cli_html_bar(yk_output *page, double share, const char *class);

/* The CSS class that colours an operator. */
cli_words cli_operator_class(int op);

#endif
