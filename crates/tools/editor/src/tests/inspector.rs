//! The inspector and its previews.

use super::*;

#[test]
fn a_value_is_inherited_until_it_is_set_and_again_once_it_is_reset() {
    let game = Folders::with(&[]);
    let mut user = User::of(&game);
    user.drag_in_scene(Modifiers::NONE, &[(80.0, 40.0)]);
    let coins = |user: &User| user.screen.get_by_role_and_label(Role::SpinButton, "coins").value().unwrap();
    assert!(coins(&user) == "3" && user.sees("from crate") && !user.sees("Reset coins"));
    user.enter(Role::SpinButton, "coins", "999");
    user.save();
    assert_eq!(game.read("scenes/yard.toml"), format!("{SCENE}Loot.coins = 255\n"));
    user.click("Reset coins");
    user.save();
    assert_eq!((coins(&user), game.read("scenes/yard.toml")), ("3".into(), SCENE.into()));

    user.press(Modifiers::COMMAND, Key::A);
    user.enter(Role::SpinButton, "position", "16");
    user.save();
    assert_eq!(game.read("scenes/yard.toml"), SCENE.replace("0, 0]", "0, 16]").replace("0, 40]", "0, 16]"));

    user.click("classes/gem.toml");
    user.click("Remove Loot");
    user.save();
    assert!(game.read("classes/gem.toml").starts_with("extends = \"crate\"\nwithout = [\"Loot\"]\n"));
}

#[test]
fn a_field_is_added_to_the_schema_and_a_wrong_one_is_refused() {
    let game = Folders::with(&[]);
    let mut user = User::of(&game);
    user.click("classes/crate.toml");
    user.click("Add a field to Loot");
    user.enter(Role::TextInput, "Field", "coins");
    assert!(user.sees("There is a `coins` already"));
    user.fill(Role::TextInput, "Field", "weight");
    user.enter(Role::TextInput, "Default", "heavy");
    assert!(user.sees("must be a number"));
    user.enter(Role::TextInput, "Default", "2.5");
    user.enter(Role::SpinButton, "weight", "4");

    user.click("+ Add a component");
    user.click("A new one…");
    user.fill(Role::TextInput, "Name", "Fragile");
    user.click("Add");
    user.save();
    let schema = "[components.Loot] # what it holds\ncoins = \"u8\"\nweight = { type = \"f32\", default = 2.5 }\n\n[components.Fragile]\n";
    assert_eq!(game.read("schema.toml"), schema);
    assert!(game.read("classes/crate.toml").ends_with("coins = 3\nweight = 4\n\n[Fragile]\n"));
}

#[test]
fn a_map_is_declared_and_its_entries_are_added_renamed_and_removed() {
    let game = Folders::with(&[]);
    let mut user = User::of(&game);
    user.click("classes/crate.toml");
    user.click("Add a field to Loot");
    user.fill(Role::TextInput, "Field", "odds");
    for label in ["A list of them", "A map of them"] {
        user.screen.get_by_role_and_label(Role::CheckBox, label).click();
        user.screen.run_steps(2);
    }
    user.click("Add");
    user.click("Add to odds");
    user.click("Add to odds");
    user.enter(Role::TextInput, "key 1", "key2");
    user.click("Remove key 2");
    user.enter(Role::TextInput, "key 1", "rare gem");
    user.click("Add to value 1");
    user.enter(Role::SpinButton, "1", "0.5");
    user.save();
    assert!(game.read("schema.toml").ends_with("odds = \"map<string, list<f32>>\"\n"));
    let class = game.read("classes/crate.toml");
    assert!(class.contains("\"rare gem\" = [0.5]") && !class.contains("key"), "{class}");
}

#[test]
fn particles_styles_and_sounds_are_previewed_as_they_change() {
    let game = Folders::with(&[(
        "styles/danger.toml",
        "background = \"#ff0000\"\n\n[hover]\noverlay = \"none\"\nbackground = \"#00ff00\"\n",
    )]);
    let mut user = User::of(&game);
    user.click("styles/danger.toml");
    user.wait_until("the style shows", |user| user.pixels(RED, user.preview()).len() > 500);
    let button = user.pixels(RED, user.preview()).pop().unwrap() - 8.0;
    user.screen.hover_at(Pos2::new(button.x, button.y));
    user.wait_until("its state shows", |user| user.pixels(GREEN, user.preview()).len() > 200);

    let create = |user: &mut User, noun, name| {
        user.click("New");
        user.click(noun);
        user.enter(Role::TextInput, "Name", name);
    };
    create(&mut user, "Particle system", "sparks");
    user.wait_until("particles show", |user| !user.pixels([255; 3], user.preview()).is_empty());
    let first = user.pixels([255; 3], user.preview());
    user.wait_until("they move", |user| user.pixels([255; 3], user.preview()) != first);

    create(&mut user, "Audio graph", "beep");
    assert!(user.sees("0.20 s"));
    user.enter(Role::SpinButton, "length_ms", "1500");
    assert!(user.sees("1.50 s"));
    user.click("▶ Listen");
    user.click("classes/gem.toml");
    user.save();
    assert!(
        game.read("audio/beep.toml").contains("length_ms = 1500\n")
            && game.place("particles/sparks.toml").exists()
    );
}

#[test]
fn an_animation_is_previewed_by_its_tag() {
    let sheet = "frame = [8, 8]\nframe_ms = 120\n\n[tags]\nblink = [1, 2]\nstill = [3, 3]\n";
    let game = Folders::with(&[("assets/lamp.png.toml", sheet)]);
    let frames = image::RgbImage::from_fn(24, 8, |x, _| [RED, GREEN, HERO][x as usize / 8].into());
    frames.save(game.place("assets/lamp.png")).unwrap();
    let mut user = User::of(&game);
    user.click("assets/lamp.png");
    for (tag, colors) in [("still", &[HERO][..]), ("blink", &[RED, GREEN, RED])] {
        user.click(tag);
        for &color in colors {
            user.wait_until("the frame shows", |user| user.pixels(color, user.preview()).len() == 64 * 64);
        }
    }
    user.drop_in_scene("assets/lamp.png", 0.0, 0.0);
    user.wait_until("the image shows in the scene", |user| user.shows(RED, 0.0, 0.0));
}

#[test]
fn looking_at_a_file_changes_nothing() {
    let game = Folders::with(&[(
        "data/odd.toml",
        "a = [272.3333333333333, 1e300]\nb = '#60101000'\nc = [nan, 1]\nd = { e = [] }\n",
    )]);
    let examples =
        ["platformer", "village", "features/particles", "features/shaders", "features/audio_graphs"];
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../examples");
    for folder in examples.map(|it| root.join(it)).into_iter().chain([game.place("")]) {
        let mut user = User::with(Options { folder, ..game.options() });
        let view = user.editor().scene.viewport.rect;
        for file in user
            .editor()
            .workspace
            .files
            .clone()
            .iter()
            .filter(|it| it.kind.is_creatable() || it.path.ends_with(".toml"))
        {
            user.editor().workspace.focus.show(file);
            user.screen.step();
            assert!(user.editor().workspace.drafts.history.past.is_empty(), "{}", file.path);
            assert_eq!(user.editor().scene.viewport.rect, view, "{}", file.path);
        }
    }
}

#[test]
fn what_is_typed_is_written_as_it_is_meant_or_taken_back_with_escape() {
    let game = Folders::with(&[]);
    let mut user = User::of(&game);
    user.drag_in_scene(Modifiers::NONE, &[(80.0, 40.0)]);
    user.enter(Role::SpinButton, "rotation", "90");
    user.enter(Role::TextInput, "color", "#ff804000");
    user.fill(Role::SpinButton, "coins", "77");
    user.press(Modifiers::NONE, Key::Escape);
    user.save();
    let wanted = SCENE.replace("40] }", "40], rotation = 1.5708 }") + "Shape.color = \"#ff804000\"\n";
    assert_eq!((game.read("scenes/yard.toml"), user.editor().workspace.focus.selected.len()), (wanted, 1));
}
