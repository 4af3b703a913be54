//! Components as content names them, and the list of those that a program has the code of.

use super::code::{Code, ComponentVersion, Recipe};
use super::component::{TypeOf, read_settings};
use super::{Component, RawComponent};
use crate::Invalid;
use crate::world::{Content, Definitions};
use alloc::boxed::Box;
#[cfg(feature = "import")]
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;
use core::marker::PhantomData;
use serde::{Deserialize, Serialize};

/// A component in some [`Content`].
#[derive(Clone, Serialize, Deserialize)]
pub struct ComponentDef {
    version: ComponentVersion,
    /// In postcard.
    settings: Vec<u8>,
    /// `None` if it was read from bytes, until a [`Game`] supplies it.
    #[serde(skip)]
    recipe: Option<Arc<dyn Recipe>>,
}

impl ComponentDef {
    fn new(recipe: Arc<dyn Recipe>, settings: Vec<u8>) -> Self {
        Self { version: recipe.version(), settings, recipe: Some(recipe) }
    }

    /// Its name and version.
    pub fn version(&self) -> &ComponentVersion {
        &self.version
    }

    /// Its settings, if it is a `C`.
    pub fn settings<C: Component>(&self) -> Option<C> {
        self.is::<C>().then(|| read_settings(&self.settings))?
    }

    /// Its settings as JSON, if it is a [`RawComponent`] that [has some](RawComponent::with_settings). They may come
    /// from a stranger's file, so check them.
    pub fn raw_settings(&self) -> &[u8] {
        &self.settings
    }

    pub(super) fn is<C: Component>(&self) -> bool {
        self.version.name == C::NAME && self.version.version == C::VERSION
    }

    /// Every world runs what the stored settings give, so one that was built in code runs as its recording will.
    pub(super) fn make(&self) -> Result<Box<dyn Code>, Invalid> {
        const MOST_BYTES: usize = 1 << 20;
        let missing =
            || Invalid::new("", alloc::format!("is version {}, which this program lacks", self.version.version));
        let recipe = self.recipe.as_ref().ok_or_else(missing)?;
        Invalid::range("settings", self.settings.len(), 0, MOST_BYTES, "bytes")?;
        let problem = "cannot be read back; raise the version when their layout changes, and use no serde attribute \
                       that postcard lacks (flatten, untagged, skip_serializing_if)";
        recipe.make(&self.settings).ok_or_else(|| Invalid::new("settings", problem))
    }
}

impl PartialEq for ComponentDef {
    fn eq(&self, other: &Self) -> bool {
        (&self.version, &self.settings) == (&other.version, &other.settings)
    }
}

impl Eq for ComponentDef {}

impl fmt::Debug for ComponentDef {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("ComponentDef").field(&self.version).field(&self.settings).finish()
    }
}

impl Content {
    /// Adds one of a game's own components, with these settings.
    pub fn add_component<C: Component>(&mut self, settings: &C) {
        // Settings that cannot be written cannot be read back either, which baking reports.
        let settings = postcard::to_allocvec(settings).unwrap_or_default();
        self.components.push(ComponentDef::new(Arc::new(TypeOf::<C>(PhantomData)), settings));
    }

    /// Adds a component without types.
    pub fn add_raw_component(&mut self, component: RawComponent) {
        let settings = component.default_settings.clone();
        self.components.push(ComponentDef::new(Arc::new(component), settings));
    }

    /// The index by which commands and events name the component with this name.
    pub fn component_index(&self, name: &str) -> Option<u8> {
        (0..=u8::MAX).zip(&self.components).find(|(_, def)| def.version.name == name).map(|(index, _)| index)
    }
}

/// The components that a program has the code of. The default has none.
///
/// It may hold several versions of one name, so that old recordings still verify; a scenario gets the highest.
#[derive(Clone, Default)]
pub struct Game {
    /// In order, and each once.
    recipes: Vec<(ComponentVersion, Arc<dyn Recipe>)>,
}

impl Game {
    /// With one more component.
    #[must_use]
    pub fn with<C: Component>(self) -> Self {
        self.with_recipe(Arc::new(TypeOf::<C>(PhantomData)))
    }

    /// With one more component without types.
    #[must_use]
    pub fn with_raw(self, component: RawComponent) -> Self {
        self.with_recipe(Arc::new(component))
    }

    /// With those that some definitions use.
    #[must_use]
    pub fn with_those_of(self, definitions: &Definitions) -> Self {
        definitions.content().components.iter().filter_map(|def| def.recipe.clone()).fold(self, Self::with_recipe)
    }

    fn with_recipe(mut self, recipe: Arc<dyn Recipe>) -> Self {
        let version = recipe.version();
        if let Err(place) = self.place_of(&version) {
            self.recipes.insert(place, (version, recipe));
        }
        self
    }

    fn place_of(&self, version: &ComponentVersion) -> Result<usize, usize> {
        self.recipes.binary_search_by(|(known, _)| known.cmp(version))
    }

    /// Its components, by name and then by version.
    pub fn components(&self) -> impl Iterator<Item = &ComponentVersion> {
        self.recipes.iter().map(|(version, _)| version)
    }

    /// As [`Definitions::new`], for content that was read from bytes and so lacks its components' code.
    pub fn bake(&self, mut content: Content) -> Result<Arc<Definitions>, Invalid> {
        for def in content.components.iter_mut().filter(|def| def.recipe.is_none()) {
            def.recipe = self.place_of(&def.version).ok().map(|place| self.recipes[place].1.clone());
        }
        Definitions::new(content)
    }

    /// The highest version of a name, with its default settings. It fails with what is wrong with those given instead.
    #[cfg(feature = "import")]
    pub(crate) fn newest(
        &self,
        name: &str,
    ) -> Option<(serde_json::Value, impl Fn(serde_json::Value) -> Result<ComponentDef, String> + use<>)> {
        let recipe = self.recipes.iter().rfind(|(version, _)| version.name == name)?.1.clone();
        Some((recipe.defaults(), move |settings| Ok(ComponentDef::new(recipe.clone(), recipe.encode(settings)?))))
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.components()).finish()
    }
}
