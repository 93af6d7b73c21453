//! The languages, each of which is one embedded catalogue.

use std::{fmt, str::FromStr, sync::LazyLock};

use fluent_bundle::{
    FluentArgs, FluentResource, FluentValue, concurrent::FluentBundle, memoizer::MemoizerKind,
};
use include_dir::{Dir, File, include_dir};
use intl_memoizer::Memoizable;
use unic_langid::LanguageIdentifier;

use crate::format::NumberMarks;

const DEFAULT_CODE: &str = "en";

pub(crate) static FILES: Dir = include_dir!("$CARGO_MANIFEST_DIR/catalogues");
static CATALOGUES: LazyLock<Vec<Catalogue>> = LazyLock::new(|| {
    FILES.files().map(|file| Catalogue::load(file).expect("a test loads every catalogue")).collect()
});

struct Catalogue {
    code: &'static str,
    marks: NumberMarks,
    bundle: FluentBundle<FluentResource>,
}

impl Catalogue {
    fn load(file: &'static File) -> Option<Self> {
        let code = file.path().file_stem()?.to_str()?;
        let mut bundle = FluentBundle::new_concurrent(vec![code.parse().ok()?]);
        bundle.add_resource(FluentResource::try_new(file.contents_utf8()?.to_owned()).ok()?).ok()?;
        // Fluent would put invisible direction marks around each argument, which would end up in JSON and cells.
        bundle.set_use_isolating(false);
        bundle.set_formatter(Some(format_number));
        let marks = NumberMarks {
            thousands: format(&bundle, "thousands-mark", &FluentArgs::new())?,
            decimal: format(&bundle, "decimal-mark", &FluentArgs::new())?,
        };
        Some(Self { code, marks, bundle })
    }
}

fn format(bundle: &FluentBundle<FluentResource>, id: &str, arguments: &FluentArgs) -> Option<String> {
    let mut errors = Vec::new();
    let text = bundle.format_pattern(bundle.get_message(id)?.value()?, Some(arguments), &mut errors);
    debug_assert!(errors.is_empty(), "{id}: {errors:?}");
    Some(text.into_owned())
}

/// Fluent takes a plain function, and the memoizer is how such a function learns the bundle's language.
fn format_number(value: &FluentValue, memoizer: &impl MemoizerKind) -> Option<String> {
    let FluentValue::Number(number) = value else { return None };
    memoizer.with_try_get_threadsafe((), |it: &Language| it.marks().apply(&number.as_string())).ok()
}

impl Memoizable for Language {
    type Args = ();
    type Error = UnknownLanguage;

    fn construct(language: LanguageIdentifier, (): ()) -> Result<Self, UnknownLanguage> {
        language.to_string().parse()
    }
}

/// A language that has a catalogue. The default is English.
#[derive(Clone, Copy)]
pub struct Language(&'static Catalogue);

#[derive(Debug, thiserror::Error)]
#[error("expected one of {}", Language::codes().join(", "))]
pub struct UnknownLanguage;

impl Language {
    pub fn all() -> impl Iterator<Item = Self> {
        CATALOGUES.iter().map(Self)
    }

    pub fn codes() -> Vec<&'static str> {
        Self::all().map(Self::code).collect()
    }

    pub fn code(self) -> &'static str {
        self.0.code
    }

    /// Call this through [`say!`](crate::say).
    pub fn message<'a>(
        self,
        id: &str,
        arguments: impl IntoIterator<Item = (&'a str, FluentValue<'a>)>,
    ) -> String {
        format(&self.0.bundle, id, &arguments.into_iter().collect()).unwrap_or_else(|| id.to_owned())
    }

    pub(crate) fn marks(self) -> &'static NumberMarks {
        &self.0.marks
    }
}

impl Default for Language {
    fn default() -> Self {
        DEFAULT_CODE.parse().expect("the default language has a catalogue")
    }
}

impl FromStr for Language {
    type Err = UnknownLanguage;

    fn from_str(code: &str) -> Result<Self, UnknownLanguage> {
        Self::all().find(|language| language.code().eq_ignore_ascii_case(code)).ok_or(UnknownLanguage)
    }
}

impl fmt::Display for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}

impl fmt::Debug for Language {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.code())
    }
}
