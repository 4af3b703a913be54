//! Scenarios as assets.

use bevy::asset::io::Reader;
use bevy::asset::{AssetLoader, AssetPath, LoadContext};
use bevy::prelude::*;
use rewheel_core::import::MemoryFiles;
use std::path::PathBuf;

/// A scenario's `.toml` file, with every file that it names. [`ScenarioBuilder`](crate::ScenarioBuilder) bakes it.
#[derive(Asset, TypePath, Clone, Debug)]
pub struct ScenarioAsset {
    /// By their paths among the assets.
    pub files: MemoryFiles,
    /// Which of them is the scenario.
    pub path: PathBuf,
}

impl ScenarioAsset {
    /// From the text of a scenario that names no files.
    pub fn from_toml(text: &str) -> Self {
        let mut asset = Self { files: MemoryFiles::default(), path: "scenario.toml".into() };
        asset.files.insert(&asset.path, text.as_bytes());
        asset
    }
}

#[derive(Default, TypePath)]
pub(crate) struct ScenarioLoader;

impl AssetLoader for ScenarioLoader {
    type Asset = ScenarioAsset;
    type Settings = ();
    type Error = std::io::Error;

    async fn load(
        &self,
        reader: &mut dyn Reader,
        _: &(),
        context: &mut LoadContext<'_>,
    ) -> Result<ScenarioAsset, Self::Error> {
        let mut bytes = Vec::new();
        reader.read_to_end(&mut bytes).await?;
        let path = context.path().path().to_owned();
        let source = context.path().source().clone_owned();
        let mut files = MemoryFiles::default();
        files.insert(&path, bytes);
        let mut waiting = files.missing_for(&path);
        while let Some(named) = waiting.pop() {
            // Baking says which file is missing, and on which line it is named.
            let place = AssetPath::from_path_buf(named.clone()).with_source(source.clone());
            if !place.is_unapproved()
                && let Ok(bytes) = context.read_asset_bytes(place).await
            {
                files.insert(&named, bytes);
                waiting.extend(files.missing_for(&named));
            }
        }
        Ok(ScenarioAsset { files, path })
    }

    fn extensions(&self) -> &[&str] {
        &["scenario.toml"]
    }
}
