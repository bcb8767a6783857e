//! Adds a field, or a whole declaration, to the schema.

use egui::{Context, Grid, Id, Key, TextEdit, Ui};
use gaggle_project::SCHEMA_FILE;
use gaggle_splice::{Edit, Path, Step};
use gaggle_world::Constant;

use super::form::{table, text};
use super::forms::type_names;
use super::widgets::choice;
use crate::dialogs::ask;
use crate::theme;
use crate::workspace::Workspace;

const GROUPS: [&str; 6] = ["components", "resources", "events", "commands", "records", "messages"];
const KEY_TYPES: [&str; 6] = ["string", "u8", "u16", "u32", "i32", "enum"];

#[derive(Default)]
pub struct NewField {
    group: String,
    owner: String,
    is_owner_new: bool,
    /// A file, and the tables in it that get the new component.
    targets: Option<(String, Vec<Path>)>,
    name: String,
    ty: String,
    is_list: bool,
    /// With `is_list` too, it is a map of lists.
    is_map: bool,
    key_type: String,
    choices: String,
    default: String,
    seen_by: String,
    is_saved: bool,
    error: Option<String>,
    has_opened: bool,
}

impl NewField {
    pub fn of(declaration: &Path) -> Self {
        let [Step::Key(group), Step::Key(owner)] = &declaration.0[..] else {
            unreachable!("a declaration has two keys")
        };
        Self { group: group.clone(), owner: owner.clone(), is_owner_new: false, ..Self::with_its_owner(None) }
    }

    pub fn with_its_owner(targets: Option<(String, Vec<Path>)>) -> Self {
        Self {
            group: GROUPS[0].into(),
            is_owner_new: true,
            targets,
            ty: "f32".into(),
            key_type: KEY_TYPES[0].into(),
            seen_by: "all".into(),
            ..Self::default()
        }
    }

    /// Returns whether it is still open.
    pub fn show(&mut self, context: &Context, workspace: &mut Workspace) -> bool {
        let heading = match &self.targets {
            _ if !self.is_owner_new => format!("A new field of {}", self.owner),
            Some(_) => "A new component".into(),
            None => "A new declaration".into(),
        };
        let is_entered = context.input(|input| input.key_pressed(Key::Enter)) && !context.any_popup_open();
        let answer = ask(context, &heading, &["Add", "Cancel"], |ui| {
            Grid::new("new field")
                .num_columns(2)
                .spacing([12.0, 6.0])
                .show(ui, |ui| self.rows(ui, &type_names(workspace)));
            if let Some(why) = &self.error {
                ui.colored_label(theme::ERROR, why);
            }
        });
        if answer == Some(0) || is_entered {
            self.error = self.add(workspace).err();
            self.has_opened = false;
            return self.error.is_some();
        }
        answer.is_none()
    }

    fn rows(&mut self, ui: &mut Ui, types: &[String]) {
        let mut takes_focus = !std::mem::replace(&mut self.has_opened, true);
        let mut line = |ui: &mut Ui, label: &str, value: &mut String, hint: &str| {
            row(ui, label, |ui| {
                let input = ui
                    .add(TextEdit::singleline(value).hint_text(hint).desired_width(f32::INFINITY))
                    .accessible_name(label);
                if std::mem::take(&mut takes_focus) {
                    input.request_focus();
                }
            });
        };
        let menu = |ui: &mut Ui, label, value: &mut String, names: &[&str]| {
            row(ui, label, |ui| {
                if let Some(new) = choice(ui, value, names.iter().copied()) {
                    *value = new.to_owned();
                }
            });
        };
        if self.is_owner_new {
            if self.targets.is_none() {
                menu(ui, "Among", &mut self.group, &GROUPS);
            }
            line(ui, "Name", &mut self.owner, "Health");
        }
        line(
            ui,
            "Field",
            &mut self.name,
            if self.is_owner_new { "Its first, if it has any" } else { "speed" },
        );
        menu(ui, "Type", &mut self.ty, &Vec::from_iter(types.iter().map(String::as_str)));
        row(ui, "A list of them", |ui| {
            ui.checkbox(&mut self.is_list, "");
        });
        row(ui, "A map of them", |ui| {
            ui.checkbox(&mut self.is_map, "");
        });
        if self.is_map {
            let tables = types.iter().map(String::as_str).filter(|name| name.starts_with("key<"));
            menu(ui, "Keys", &mut self.key_type, &Vec::from_iter(KEY_TYPES.into_iter().chain(tables)));
        }
        if self.has_enum() {
            line(ui, "Choices", &mut self.choices, "idle, walking, dead");
        }
        line(ui, "Default", &mut self.default, "Zero, empty or the first choice");
        if self.is_stored() {
            menu(ui, "Seen by", &mut self.seen_by, &["all", "owner", "server"]);
            row(ui, "Saved", |ui| {
                ui.checkbox(&mut self.is_saved, "");
            });
        }
    }

    fn has_enum(&self) -> bool {
        self.ty == "enum" || self.is_map && self.key_type == "enum"
    }

    fn is_stored(&self) -> bool {
        GROUPS[..2].contains(&self.group.as_str())
    }

    fn declaration(&self) -> Constant {
        let ty = if self.is_list { format!("list<{}>", self.ty) } else { self.ty.clone() };
        let ty = text(&if self.is_map { format!("map<{}, {ty}>", self.key_type) } else { ty });
        let choices = self.choices.split(',').map(str::trim).filter(|choice| !choice.is_empty()).map(text);
        let default = Some(self.default.trim()).filter(|typed| !typed.is_empty());
        let is_words = !self.is_list && !self.is_map && self.ty == "string";
        let keys = [
            ("of", self.has_enum().then(|| Constant::List(choices.collect()))),
            (
                "default",
                default.map(|typed| {
                    gaggle_splice::parse_literal(typed)
                        .filter(|value| !is_words || value.as_text().is_some())
                        .unwrap_or(text(typed))
                }),
            ),
            ("seen_by", (self.is_stored() && self.seen_by != "all").then(|| text(&self.seen_by))),
            ("saved", (self.is_stored() && self.is_saved).then_some(Constant::Bool(true))),
        ];
        let keys = Vec::from_iter(keys.into_iter().filter_map(|(key, value)| Some((key.to_owned(), value?))));
        if keys.is_empty() { ty } else { Constant::Table([vec![("type".to_owned(), ty)], keys].concat()) }
    }

    /// The game's own loader says what is wrong with a name or a value.
    fn add(&self, workspace: &mut Workspace) -> Result<(), String> {
        let owner = self.owner.trim();
        let name = self.name.trim();
        let at = Path::of([&self.group, owner]);
        let (new, noun) = if self.is_owner_new { (at.clone(), owner) } else { (at.key(name), name) };
        if noun.is_empty() {
            return Err("It needs a name".into());
        } else if workspace.drafts.tree(SCHEMA_FILE).is_some_and(|schema| new.find(&schema).is_some()) {
            return Err(format!("There is a `{noun}` already"));
        }
        let field = (!name.is_empty()).then(|| Edit::Set(at.key(name), self.declaration()));
        let edits = Vec::from_iter(
            self.is_owner_new.then(|| Edit::Set(at.clone(), table([]))).into_iter().chain(field),
        );
        workspace.first_new_error(SCHEMA_FILE, edits.clone()).map_or(Ok(()), Err)?;
        let step = format!("Declare {noun}");
        let gesture = Some(Id::unique(&new));
        workspace.edit(&step, gesture, SCHEMA_FILE, edits);
        if let Some((file, targets)) = &self.targets {
            workspace.edit(
                &step,
                gesture,
                file,
                targets.iter().map(|table_path| Edit::Set(table_path.key(owner), table([]))).collect(),
            );
        }
        Ok(())
    }
}

fn row(ui: &mut Ui, label: &str, widget: impl FnOnce(&mut Ui)) {
    ui.weak(label);
    ui.push_id(label, |ui| ui.name_inputs(label, widget));
    ui.end_row();
}
