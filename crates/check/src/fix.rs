//! Declares the fields that scripts use and `schema.toml` lacks.

use std::collections::BTreeMap;

use gaggle_project::Project;
use toml_edit::{DocumentMut, value};

use crate::scripts::{self, Implied};

pub struct Fix {
    /// The whole of the new `schema.toml`.
    pub schema: String,
    pub fields: Vec<NewField>,
}

#[derive(Debug, PartialEq, Eq)]
pub struct NewField {
    /// Such as `Purse.gems`.
    pub name: String,
    /// As the schema writes it.
    pub ty: String,
}

/// `schema` is the text of the project's `schema.toml`. `None` if there is nothing to declare.
pub fn fix(project: &Project, schema: &str) -> Option<Fix> {
    let (mark, text) = schema.strip_prefix('\u{feff}').map_or(("", schema), |text| ("\u{feff}", text));
    let mut document: DocumentMut = text.replace("\r\n", "\n").parse().ok()?;
    let mut uses: BTreeMap<_, Vec<Implied>> = BTreeMap::new();
    for missing in scripts::check(project).missing {
        uses.entry((missing.section, missing.owner, missing.field)).or_default().push(missing.implied);
    }
    let mut fields = Vec::new();
    for ((section, owner, field), uses) in uses {
        // A built-in has no table there.
        let Some(item) = document.as_table_mut().get_mut(section) else { continue };
        let Some(item) = item.as_table_like_mut().and_then(|owners| owners.get_mut(&owner)) else { continue };
        let Some(ty) = agreed_type(&uses) else { continue };
        let Some(table) = item.as_table_like_mut().filter(|table| !table.contains_key(&field)) else {
            continue;
        };
        if section == "records" && ty.starts_with("list") {
            continue;
        }
        table.insert(&field, value(&ty));
        item.as_inline_table_mut().into_iter().for_each(|table| table.fmt());
        fields.push(NewField { name: format!("{owner}.{field}"), ty });
    }
    let text = document.to_string().replace('\n', if schema.contains("\r\n") { "\r\n" } else { "\n" });
    (!fields.is_empty()).then(|| Fix { schema: format!("{mark}{text}"), fields })
}

/// What is written to a field says more than how it is read. It holds whole numbers only if no write may have a fraction.
fn agreed_type(uses: &[Implied]) -> Option<String> {
    let written = uses.iter().filter_map(|it| if let Implied::Written(ty) = it { ty.clone() } else { None });
    let read = uses.iter().filter_map(|it| if let Implied::Read(ty) = it { ty.clone() } else { None });
    let mut types = Vec::from_iter(written);
    if types.is_empty() {
        types.extend(read);
    }
    let has = |narrow: &str| types.iter().any(|ty| ty == narrow);
    let may_have_fraction = has("f32") || uses.contains(&Implied::Written(None));
    let widened = types.iter().map(|ty| match ty.as_str() {
        "i32" if may_have_fraction => "f32",
        "color" if has("string") => "string",
        ty => ty,
    });
    let mut widened = Vec::from_iter(widened);
    widened.dedup();
    if let [ty] = widened[..] { Some(ty.to_owned()) } else { None }
}
