//! One pack's files, and the manifest that lists them.

use std::{
    collections::BTreeMap,
    path::{Path, PathBuf},
};

use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RestrictFormats};
use serde::Serialize;
use serde_json::{Value, json};

pub struct Pack {
    folder: &'static str,
    files: BTreeMap<String, String>,
    schemas_of_fixtures: BTreeMap<String, String>,
}

impl Pack {
    pub fn new(folder: &'static str) -> Self {
        Self { folder, files: BTreeMap::new(), schemas_of_fixtures: BTreeMap::new() }
    }

    pub fn folder(&self) -> &Path {
        Path::new(self.folder)
    }

    pub fn files(&self) -> impl Iterator<Item = (PathBuf, &str)> {
        self.files.iter().map(|(name, text)| (self.folder().join(name), text.as_str()))
    }

    pub fn add(&mut self, name: &str, json: &impl Serialize) -> serde_json::Result<()> {
        self.files.insert(name.into(), pretty(json)?);
        Ok(())
    }

    pub fn add_schema<T: JsonSchema>(&mut self, name: &str) -> serde_json::Result<()> {
        self.add(name, &schema_settings().into_generator().into_root_schema_for::<T>())
    }

    /// Stores exactly `text`, which follows `schema`. Returns its path in the pack.
    pub fn add_fixture(&mut self, name: &str, schema: &str, text: String) -> String {
        let path = format!("fixtures/{name}.json");
        self.schemas_of_fixtures.insert(path.clone(), schema.into());
        self.files.insert(path.clone(), text);
        path
    }

    /// Adds `contract.json`: these fields, and the schema of each fixture.
    pub fn finish(mut self, mut manifest: Value) -> anyhow::Result<Self> {
        manifest["fixtures"] = json!(self.schemas_of_fixtures);
        self.add("contract.json", &manifest)?;
        Ok(self)
    }
}

pub fn pretty(json: &impl Serialize) -> serde_json::Result<String> {
    Ok(serde_json::to_string_pretty(json)? + "\n")
}

/// Returns the settings for schemas of replies, in which a field that may be null is still required.
pub fn schema_settings() -> SchemaSettings {
    // Strict validators refuse formats that JSON Schema does not define, such as `uint8`.
    let mut formats = RestrictFormats::default();
    formats.infer_from_meta_schema = false;
    formats.allowed_formats = ["date-time".into(), "uuid".into()].into();
    SchemaSettings::draft2020_12().for_serialize().with_transform(formats)
}

/// Returns a `$ref` to a schema of `openapi.json`.
pub fn component(name: &str) -> Value {
    Schema::new_ref(format!("#/components/schemas/{name}")).into()
}
