use serde_json::json;

use super::*;
use crate::document::tests::Fixture;

fn ids(embeds: &Embeds) -> Vec<&str> {
    embeds.previews.iter().filter_map(|preview| preview.view_id.as_deref()).collect()
}

#[test]
fn a_shortcode_becomes_a_canvas_block_between_the_text_around_it() {
    let blocks =
        embed_blocks("Look:\n\n[EMBED ref='cv_1' title=\"Status\" height=\"320\" /]\nDone.", None);
    assert_eq!(
        json!(blocks),
        json!([
            { "type": "text", "text": "Look:" },
            { "type": "canvas", "preview": {
                "kind": "canvas", "surface": "assistant_message", "render": "url",
                "url": "/__openclaw__/canvas/documents/cv_1/index.html",
                "viewId": "cv_1", "title": "Status", "preferredHeight": 320 } },
            { "type": "text", "text": "Done." },
        ])
    );
}

#[test]
fn the_manifest_fills_in_what_the_shortcode_leaves_out() {
    let fixture = Fixture::new();
    fixture.source("report.html", "");
    fixture
        .create(
            json!({ "id": "a", "kind": "html_bundle", "title": "Stored", "preferredHeight": 5000,
        "entrypoint": { "type": "path", "value": "report.html" } }),
        )
        .unwrap();
    let message =
        r#"[embed ref="a" /] [embed ref="a" title="Own" height="200" /] [embed ref="gone" /]"#;
    let previews = extract_embeds(message, Some(&fixture.store)).previews;
    let seen: Vec<_> = previews.iter().map(|p| (p.title.as_deref(), p.preferred_height)).collect();
    assert_eq!(seen, [(Some("Stored"), Some(1200)), (Some("Own"), Some(200)), (None, None)]);
    assert_eq!(previews[0].url, "/__openclaw__/canvas/documents/a/report.html");
}

#[test]
fn code_is_left_alone() {
    for code in [
        "`[embed ref=\"a\" /]`",
        "``x ` [embed ref=\"a\" /]``",
        "```\r\n[embed ref=\"a\" /]\r\n```",
        "```\r[embed ref=\"a\" /]\r```",
        "~~~\none\n\n\n\n[embed ref=\"a\" /]\n~~~",
        "- item\n\n  ```\n  [embed ref=\"a\" /]\n  ```",
        "> ```\n> [embed ref=\"a\" /]\n> ```",
        "    [embed ref=\"a\" /]\n    more",
    ] {
        let embeds = extract_embeds(&format!("[embed ref=\"b\" /]\n\n{code}"), None);
        assert_eq!((embeds.text.as_str(), ids(&embeds)), (code, vec!["b"]));
    }
}

#[test]
fn no_text_is_swallowed() {
    for (message, text, found) in [
        (r#"[embed ref="a" /] mid [embed ref="b"]x[/embed] end"#, "mid  end", vec!["a", "b"]),
        (r#"[embed ref="a"] mid [embed ref="b"][/embed]"#, r#"[embed ref="a"] mid"#, vec!["b"]),
        (r#"[embed this: [embed ref="b" /]"#, "[embed this:", vec!["b"]),
        (r#"[embed ref="a"] then `[/embed]`"#, r#"[embed ref="a"] then `[/embed]`"#, vec![]),
        (
            "a\r\n\r\n[embed ref='a' height=320 /]\r\n\r\nb\n\n\n\nc",
            "a\r\n\r\nb\n\n\n\nc",
            vec!["a"],
        ),
    ] {
        let embeds = extract_embeds(message, None);
        assert_eq!((embeds.text.as_str(), ids(&embeds)), (text, found));
    }
}

#[test]
fn a_shortcode_that_would_load_script_or_leave_the_store_stays_text() {
    for attribute in [
        "url='javascript:alert(1)'",
        "url='data:text/html,x'",
        "url='file:///etc/passwd'",
        "url='//elsewhere.test'",
        "url='/\\elsewhere.test'",
        "url='/\t/elsewhere.test'",
        "ref='..'",
    ] {
        let message = format!("[embed {attribute} /]");
        assert_eq!(
            extract_embeds(&message, None),
            Embeds { text: message.clone(), previews: vec![] }
        );
    }
}

#[test]
fn any_mix_of_fragments_keeps_every_word_outside_a_shortcode() {
    use rand::{SeedableRng, seq::IndexedRandom};
    let fragments = [
        "[embed ref='a' /]",
        "[embed ref='b']",
        "[embed ",
        "]",
        "`",
        "```",
        "\n",
        " ",
        "'",
        "é",
        "WORD",
    ];
    let mut random = rand::rngs::StdRng::seed_from_u64(1);
    for _ in 0..2000 {
        let message: String = (0..20).map(|_| *fragments.choose(&mut random).unwrap()).collect();
        let embeds = extract_embeds(&message, None);
        assert_eq!(
            embeds.text.matches("WORD").count(),
            message.matches("WORD").count(),
            "{message:?}"
        );
        let left = embeds.text.matches(fragments[0]).count();
        assert_eq!(
            left + embeds.previews.len(),
            message.matches(fragments[0]).count(),
            "{message:?}"
        );
    }
}
