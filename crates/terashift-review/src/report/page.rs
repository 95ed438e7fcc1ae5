//! `index.html`: one file that holds the program, the report's JSON and every file's text.

use itertools::Itertools;

/// Nothing ends this element, so the texts after it need no escaping, and can be read back as they are.
const LISTINGS: &str = "</script>\n<plaintext id=\"listings\" hidden>";
/// Ends each text.
const SEPARATOR: &str = "\u{1e}";

/// Each comes after those that it imports.
const MODULES: [&str; 11] = [
    include_str!("page/data.js"),
    include_str!("page/dom.js"),
    include_str!("page/charts.js"),
    include_str!("page/listing.js"),
    include_str!("page/overview.js"),
    include_str!("page/lists.js"),
    include_str!("page/graph.js"),
    include_str!("page/design.js"),
    include_str!("page/details.js"),
    include_str!("page/plan.js"),
    include_str!("page/main.js"),
];

/// One file, before and after.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Listing<'a> {
    /// Without passwords.
    pub teradata: &'a str,
    pub redshift: &'a str,
}

impl<'a> Listing<'a> {
    /// The page for a report's `json`, with a listing for each of its files, in pieces.
    pub fn page(json: &'a str, listings: &[Listing<'a>]) -> Vec<&'a str> {
        let mut page = Vec::with_capacity(4 * listings.len() + 64);
        page.extend([include_str!("page/frame.html"), "<style>\n", include_str!("page/style.css")]);
        // A page on disk may not import, so the modules become one.
        page.push("</style>\n<script type=\"module\">\n");
        page.extend(MODULES.map(|module| module.rsplit(".js\";").next().unwrap_or(module)));
        page.push("</script>\n<script type=\"application/json\" id=\"report\">");
        push_replacing(&mut page, json, "<", "\\u003c");
        page.push(LISTINGS);
        for text in listings.iter().flat_map(|listing| [listing.teradata, listing.redshift]) {
            push_replacing(&mut page, text, SEPARATOR, " ");
            page.push(SEPARATOR);
        }
        page
    }

    /// Those that a page was made with.
    pub fn all_in(page: &'a str) -> Vec<Listing<'a>> {
        let texts = page.split_once(LISTINGS).map_or("", |(_, texts)| texts);
        let pairs = texts.split_terminator(SEPARATOR).tuples();
        pairs.map(|(teradata, redshift)| Listing { teradata, redshift }).collect()
    }
}

/// `special` is one byte.
fn push_replacing<'a>(page: &mut Vec<&'a str>, text: &'a str, special: &str, replacement: &'a str) {
    let mut copied = 0;
    for at in memchr::memchr_iter(special.as_bytes()[0], text.as_bytes()) {
        page.extend([&text[copied..at], replacement]);
        copied = at + 1;
    }
    page.push(&text[copied..]);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_text_can_be_read_back() {
        let listings =
            [Listing { teradata: LISTINGS, redshift: "é <!-- </plaintext>" }, Listing::default()];
        let page = Listing::page(&serde_json::json!(LISTINGS).to_string(), &listings).concat();
        assert_eq!(Listing::all_in(&page), listings);
    }
}
