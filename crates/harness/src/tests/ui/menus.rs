//! Menus, and the presses that they leave to scripts.

use gaggle_present::{Grip, Key};

use super::*;

const PAUSE: &str = "
    if ui.pressed('menu') then s.flag = not s.flag log('toggled') end
    if s.flag then
        ui.menu({ title = 'Paused', back = function() s.flag = false log('back') end,
            { 'Resume', logs('resume') }, false, { 'Locked', logs('locked'), disabled = true },
            { 'Levels', { 'Pick one', { 'Meadow', logs('meadow') }, s.number == 0 and { 'More', { { 'Dusk', logs('dusk') } } } } },
        })
    end";

#[test]
fn the_keys_walk_the_tree_and_come_back_to_where_they_were() {
    drives(
        PAUSE,
        "press('escape') same(shown(), 'Paused|Resume|Locked|Levels') same(ui.focused(), 'Resume')
         press('s') same(ui.focused(), 'Levels') press('down') same(ui.focused(), 'Resume')
         press('pad_up', 'pad_south') same(shown(), 'Levels|Pick one|Meadow|More|Back')
         press('down', 'space', 'enter', 'back') same(ui.focused(), 'More')
         ui.click('Back') same(ui.focused(), 'Levels') same(s.log, 'toggled;dusk;')",
    );
}

#[test]
fn one_press_never_both_closes_and_opens_a_menu() {
    drives(
        PAUSE,
        "press('escape', 'escape') same(shown(), '') same(s.log, 'toggled;back;')
         press('menu') ui.click('Levels') press('menu') same(shown(), '')
         press('menu') same(ui.texts()[1], 'Paused')",
    );
}

#[test]
fn a_page_that_is_taken_away_gives_way_to_its_parent() {
    drives(
        PAUSE,
        "press('menu') ui.click('Levels') ui.click('More') s.number = 1 t.step() same(ui.texts()[1], 'Levels')",
    );
}

#[test]
fn presses_within_one_frame_each_meet_the_page_that_they_were_meant_for() {
    let mut screen = Screen::new(&[], PAUSE);
    screen.send(taps(&[Key::Escape, Key::Down, Key::Enter, Key::Down, Key::Enter]));
    assert_eq!((screen.texts(), screen.interface().claims.grip), (vec!["More", "Dusk", "Back"], Grip::Menu));
}

#[test]
fn a_modal_box_shuts_out_what_is_below_and_hands_the_focus_back() {
    drives(
        "ui.menu({ anchor = 'left', { 'Stay', logs('stay') }, { 'Quit', function() s.flag = true end } })
         if s.flag then
             ui.box({ modal = true, anchor = 'right' }, function() ui.button('Sure?') end)
             s.flag = not ui.pressed('back')
         end",
        "press('down', 'accept') same(ui.focused(), 'Sure?') ui.click('Stay') press('up') same(ui.focused(), 'Sure?')
         press('escape') same(ui.focused(), 'Quit') same(s.log, '')",
    );
}

#[test]
fn each_player_has_their_own() {
    drives(PAUSE, "local bo = t.join('Bo') press('menu') same(#bo.ui.texts(), 0) same(#ui.texts(), 4)");
}

#[test]
fn a_burst_of_play_does_not_delay_the_menu() {
    let mut screen = Screen::new(&[], PAUSE);
    screen.send([taps(&[Key::D; 50]), taps(&[Key::Escape])].concat());
    assert_eq!(screen.texts()[0], "Paused");
}
