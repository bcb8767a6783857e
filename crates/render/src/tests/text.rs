//! HUD text.

use gaggle_present::{Align, Camera, Text};
use glam::vec2;

use super::*;

fn text(text: &str, position: [f32; 2], size: f32) -> Text {
    Text { text: text.into(), position: position.into(), size, color: WHITE, align: Align::Left, font: None }
}

fn hud(texts: impl IntoIterator<Item = Text>) -> DrawList {
    DrawList {
        background: BLACK,
        interface: gaggle_present::Interface { hud: texts.into_iter().collect() },
        ..Default::default()
    }
}

fn ink(picture: &Picture) -> [u32; 4] {
    picture.bounds_where(|pixel| pixel != BLACK)
}

#[test]
fn text_hangs_from_its_position_and_ignores_the_camera() {
    let list = hud([text("L", [8.0, 4.0], 32.0)]);
    let picture = draw(&list);
    let [left, top, right, bottom] = ink(&picture);
    assert!((8..14).contains(&left) && (4..14).contains(&top) && right < 30 && bottom < 40);
    assert_eq!([picture.at(right - 3, bottom - 2), picture.at(right - 3, top + 2)], [WHITE, BLACK]);
    let camera = Camera { position: vec2(50.0, 50.0), zoom: 3.0 };
    assert!(draw(&DrawList { camera, ..list }) == picture);
}

#[test]
fn each_line_is_aligned() {
    let aligned = |align| ink(&draw(&hud([Text { align, ..text("H\nHHH", [32.0, 0.0], 16.0) }])));
    let [left, center, right] = [Align::Left, Align::Center, Align::Right].map(aligned);
    assert!((32..35).contains(&left[0]) && (30..=32).contains(&right[2]));
    assert!((center[0] + center[2]).abs_diff(64) <= 1);
    assert!(left[3] > 30, "the second line is below the first");
}

#[test]
fn text_is_drawn_at_the_real_resolution() {
    let picture = draw_in(RESOLUTION * 8, &hud([text("H", [8.0, 4.0], 16.0)]));
    let [left, _, right, bottom] = ink(&picture);
    let across_both_legs = (left..right).map(|x| picture.at(x, bottom - 5));
    assert!(right - left > 50);
    assert!(across_both_legs.filter(|&pixel| pixel != BLACK && pixel != WHITE).count() <= 4);
}

#[test]
fn an_unknown_letter_leaves_a_mark_and_a_blank_does_not() {
    assert!(draw(&hud([text("\u{10FFFD}", [8.0, 4.0], 16.0)])).count(BLACK) < 64 * 48);
    assert_eq!(draw(&hud([text(" \t\r\0", [8.0, 4.0], 16.0)])).count(BLACK), 64 * 48);
}

#[test]
fn a_full_cache_loses_no_text() {
    let word = text("Hi", [8.0, 4.0], 16.0);
    let alone = draw(&hud([word.clone()]));
    let giants = (300..500).map(|size| Text { color: BLACK, ..text("W", [0.0, 0.0], size as f32) });
    let list = hud(giants.chain([word]));

    // Its own, because the crowding coarsens large text in the pictures that follow.
    let mut renderer = new_renderer();
    let layout = Layout::natural(RESOLUTION, 1);
    renderer.prepare(&Screen { layout, views: &|_| &list, keyboard_seat: None, notices: &[] }).unwrap();
    assert!(Picture(renderer.capture().unwrap()) == alone);
}

#[test]
fn nonsense_does_not_spoil_what_follows() {
    let mut texts =
        vec![text(&"long ".repeat(100_000), [0.0, 0.0], 8.0), text(&"a\n".repeat(100_000), [0.0; 2], 8.0)];
    for bad in [f32::NAN, f32::INFINITY, f32::MAX, -1e30, 1e9, 1e4, 0.5, 0.0, -16.0] {
        texts.extend([text("█a", [bad, 0.0], 16.0), text("█a", [0.0, bad], 16.0), text("█a", [0.0; 2], bad)]);
    }
    texts.push(Text { color: RED, ..text("█", [8.0, 4.0], 32.0) });
    assert_eq!(draw(&hud(texts)).at(16, 20), RED);
}

#[test]
fn a_games_font_takes_over_once_it_has_loaded() {
    let (mut renderer, supply) = with_supply(new_renderer());
    let list = |letters| {
        hud([Text { font: Some(AssetId(1)), align: Align::Right, ..text(letters, [60.0, 4.0], 16.0) }])
    };
    let [wide, block] = ["iiii", "█"].map(|letters| draw_with(&mut renderer, &list(letters)));
    supply.deliver(
        &mut renderer,
        Delivery::Loaded(AssetId(1), Art::Font(epaint_default_fonts::UBUNTU_LIGHT.into())),
    );
    let [left, _, right, _] = ink(&draw_with(&mut renderer, &list("iiii")));
    assert!(left > ink(&wide)[0] + 15 && (57..=60).contains(&right), "{left} to {right}");
    assert_eq!(draw_with(&mut renderer, &list("█")).count(WHITE), block.count(WHITE), "it lacks this letter");
}
