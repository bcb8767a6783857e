//! The inspector panel, which edits entities and every kind of file.

pub mod form;
pub mod forms;
mod new_field;
mod rows;
mod sections;
mod widgets;

use std::rc::Rc;

use egui::{Label, RichText, ScrollArea, Sides, Ui};
use gaggle_project::SCHEMA_FILE;
use gaggle_runtime::Game;

use self::form::Form;
use self::new_field::NewField;
use self::sections::FormRequest;
use crate::preview::Preview;
use crate::workspace::{File, FileKind, Focus, Workspace, entity_path};
use crate::{scene, theme};

#[derive(Default)]
pub struct Inspector {
    form: Option<Form>,
    /// What the form was built from: the focus, the drafts' revision and the game.
    source: Option<(Focus, u64, Rc<Game>)>,
    new_field: Option<NewField>,
}

impl Inspector {
    pub fn show(&mut self, ui: &mut Ui, workspace: &mut Workspace, preview: &mut Preview) {
        let is_current = |(focus, revision, game): &(Focus, u64, Rc<Game>)| {
            *focus == workspace.focus
                && *revision == workspace.drafts.revision
                && Rc::ptr_eq(game, &workspace.game)
        };
        if !self.source.as_ref().is_some_and(is_current) {
            self.form = forms::form(workspace);
            self.source = Some((workspace.focus.clone(), workspace.drafts.revision, workspace.game.clone()));
        }
        let file = workspace.focus.inspected().cloned();
        if let Some(file) = &file {
            heading(ui, workspace, file);
        }
        preview.show(ui, workspace.focus.file.as_ref(), &workspace.game);
        if let Some((file, path)) = file.and_then(|file| file.toml().map(|path| (file, path))) {
            ui.add_space(2.0);
            // A floating scroll bar would cover the buttons at the end of each row.
            ui.spacing_mut().scroll.floating_allocated_width = ui.spacing().scroll.bar_width;
            let list = ScrollArea::vertical().id_salt(&path).auto_shrink(false);
            list.show(ui, |ui| {
                ui.push_id(workspace.focus.selected.first().copied(), |ui| {
                    self.show_form(ui, workspace, &file, &path)
                })
            });
        }
        ui.take_available_space();
        self.new_field.take_if(|dialog| !dialog.show(ui.ctx(), workspace));
    }

    fn show_form(&mut self, ui: &mut Ui, workspace: &mut Workspace, file: &File, path: &str) {
        let Some((form, tree)) = self.form.as_ref().zip(workspace.drafts.tree(path)) else {
            ui.colored_label(theme::ERROR, "This file cannot be read as TOML. Fix it in a text editor.");
            return;
        };
        let shown = form
            .sections
            .iter()
            .filter_map(|section| section.show(ui, &tree, &workspace.game.project.schema));
        let mut requests = Vec::from_iter(shown);
        let has_components = matches!(file.kind, FileKind::Class | FileKind::Scene);
        ui.add_space(4.0);
        if let Some((menu, additions)) =
            form.additions.as_ref().filter(|(_, items)| has_components || !items.is_empty())
        {
            ui.menu_button(format!("+ {menu}"), |ui| {
                if has_components && ui.button("A new one…").clicked() {
                    let owners = form.sections[0].targets.iter().map(|target| target.at.clone());
                    self.new_field =
                        Some(NewField::with_its_owner(Some((path.to_owned(), owners.collect()))));
                }
                let picked = rows::pick(ui, additions, |(name, _)| name);
                requests.extend(
                    picked.map(|(name, edits)| FormRequest::Edit(format!("Add {name}"), None, edits.clone())),
                );
            });
        } else if path == SCHEMA_FILE && ui.button("+ Add a declaration").clicked() {
            self.new_field = Some(NewField::with_its_owner(None));
        }
        for request in requests {
            match request {
                FormRequest::Edit(name, gesture, edits) => {
                    workspace.edit(&format!("{name} in {path}"), gesture, path, edits);
                }
                FormRequest::NewField(declaration) => self.new_field = Some(NewField::of(&declaration)),
            }
        }
    }
}

fn heading(ui: &mut Ui, workspace: &mut Workspace, file: &File) {
    let entity = workspace.focus.selected.first().filter(|_| workspace.focus.file.is_none()).copied();
    let entity = entity.and_then(|index| entity_path(index).find(&*workspace.scene_tree()?).cloned());
    let title = match (&entity, workspace.focus.selected.len()) {
        (None, _) => file.name.clone(),
        (Some(entity), 1) => scene::entity_name(entity),
        (_, count) => format!("{count} entities"),
    };
    let tree = entity.or_else(|| {
        workspace.drafts.tree(&file.toml()?).as_deref().filter(|_| file.kind != FileKind::Scene).cloned()
    });
    let parent = tree.as_ref().and_then(|tree| tree.get("class").or(tree.get("extends"))?.as_text());
    let kind = if file.kind == FileKind::Scene { FileKind::Class } else { file.kind };
    let parent =
        workspace.files.iter().find(|other| other.kind == kind && Some(&*other.name) == parent).cloned();
    let title = Label::new(RichText::new(title).heading().color(theme::BRIGHT)).truncate();
    Sides::new().height(24.0).shrink_left().show(
        ui,
        |ui| ui.add(title),
        |ui| {
            if let Some(path) = file.toml()
                && ui.button("Text").on_hover_text(format!("Open {path} in your text editor")).clicked()
            {
                workspace.open_as_text(&path, None, None);
            }
            if let Some(parent) = parent
                && ui
                    .button(RichText::new(format!("↑ {}", parent.name)).color(theme::INHERITED))
                    .on_hover_text("Edit what it inherits from")
                    .clicked()
            {
                workspace.focus.show(&parent);
            }
        },
    );
}
