//! Each setting comes from its flag, else its variable, else `chant.yaml`, else its default.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use super::config_file::ConfigFile;
use super::stored::{SettingError, Stored, choice, count, switch};
use crate::report::{Artifact, ArtifactName, Format, Options};
use crate::yaml::path::Path;

const EXCLUDE_PATHS: &str = "helm_diff_exclude_paths";
const INCLUDE_PATHS: &str = "helm_diff_include_paths";
const MASK_PATHS: &str = "helm_diff_mask_paths";
const CONTEXT: &str = "helm_diff_context";
const COLOR: &str = "helm_diff_color";
const FORMAT: &str = "helm_diff_format";
const FULL: &str = "helm_diff_full";
const MAX_TOKENS: &str = "helm_diff_max_tokens";
const ARTIFACT: &str = "helm_diff_artifact";
const ARTIFACT_DIR: &str = "helm_diff_artifact_dir";
const AI_REVIEW: &str = "helm_diff_ai_review";
pub const REVIEW_MAX_TOKENS: &str = "pipeline_review_max_tokens";
const KEYS: &[&str] = &[
    EXCLUDE_PATHS,
    INCLUDE_PATHS,
    MASK_PATHS,
    CONTEXT,
    COLOR,
    FORMAT,
    FULL,
    MAX_TOKENS,
    ARTIFACT,
    ARTIFACT_DIR,
    AI_REVIEW,
    REVIEW_MAX_TOKENS,
    "stack",
    "remote",
    "environments",
    "exec_credential_plugins",
];

const DEFAULT_EXCLUDES: &str = "metadata.generation,metadata.resourceVersion";
const DEFAULT_INCLUDES: &str = "apiVersion,kind,metadata.name,metadata.namespace";

/// The flags of every command that prints a diff.
#[derive(Args, Clone)]
pub struct Flags {
    /// Leave this path out of the comparison; repeatable
    #[arg(long, value_name = "PATH")]
    exclude: Vec<Path>,
    /// Show this path in the header of every changed object; repeatable
    #[arg(long, value_name = "PATH")]
    include: Vec<Path>,
    /// Mask the values at this path, as well as the usual secrets; repeatable
    #[arg(long, value_name = "PATH")]
    mask: Vec<Path>,
    /// Show up to N unchanged siblings on each side of a change [default: 0]
    #[arg(short = 'C', long, value_name = "N")]
    context: Option<usize>,
    /// When to use colour [default: auto]
    #[arg(long, value_name = "WHEN")]
    color: Option<Colour>,
    /// The format [default: tree]
    #[arg(short, long, value_name = "FORMAT")]
    output: Option<Format>,
    /// The same as --output json
    #[arg(long, conflicts_with = "output")]
    json: bool,
    /// Shorten nothing: a block for every object, and every value whole
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "true", hide_possible_values = true, value_name = "BOOL")]
    full: Option<bool>,
    /// Keep the output within N tokens, riskiest changes first
    #[arg(long, value_name = "N")]
    max_tokens: Option<usize>,
    #[command(flatten)]
    artifact: ArtifactFlags,
    /// Print secret values as they are; an artifact stays masked
    #[arg(long)]
    show_secrets: bool,
}

#[derive(Args, Clone)]
pub struct ArtifactFlags {
    /// Also write helm_diff_NAME.txt, for `helm chant review`
    #[arg(long, value_name = "NAME")]
    artifact: Option<ArtifactName>,
    /// The folder for the artifact [default: the temporary folder]
    #[arg(long, value_name = "DIR")]
    artifact_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Colour {
    Auto,
    #[value(alias = "true")]
    Always,
    #[value(alias = "false")]
    Never,
}

/// The settings in force.
pub struct Settings {
    pub options: Options,
    pub colour: Colour,
    pub max_tokens: Option<usize>,
    pub artifact: Option<Artifact>,
}

impl Settings {
    pub fn resolve(flags: Flags) -> Result<Self, SettingError> {
        let stored = stored()?;
        let options = Options {
            excludes: [excludes(&stored)?, flags.exclude].concat(),
            includes: [stored.paths(INCLUDE_PATHS, DEFAULT_INCLUDES)?, flags.include].concat(),
            masks: [masks(&stored)?, flags.mask].concat(),
            secrets: Default::default(),
            context: stored.unless(flags.context, CONTEXT, count)?.unwrap_or(0),
            format: stored
                .unless(flags.json.then_some(Format::Json).or(flags.output), FORMAT, choice)?
                .unwrap_or_default(),
            full: stored.unless(flags.full, FULL, switch)?.unwrap_or(false),
            show_secrets: flags.show_secrets,
        };
        Ok(Self {
            colour: stored.unless(flags.color, COLOR, choice)?.unwrap_or(Colour::Auto),
            max_tokens: stored.unless(flags.max_tokens, MAX_TOKENS, count)?,
            artifact: flags.artifact.resolve(&stored, &options)?,
            options,
        })
    }
}

impl ArtifactFlags {
    /// These flags, picked out of arguments that may be wrong in other ways.
    pub fn salvage(arguments: &[OsString]) -> Self {
        let value_of = |flag: &str| {
            let words = || arguments.iter().map(|word| word.to_string_lossy());
            let after =
                words().zip(words().skip(1)).filter(|(word, _)| word == flag).map(|(_, it)| it);
            let joined =
                words().filter_map(|it| Some(it.strip_prefix(flag)?.strip_prefix('=')?.to_owned()));
            after.map(String::from).chain(joined).last()
        };
        let artifact = value_of("--artifact").and_then(|name| name.parse().ok());
        Self { artifact, artifact_dir: value_of("--artifact-dir").map(PathBuf::from) }
    }

    /// Leaves an artifact that says why the run failed, so that an older one is not taken for it.
    pub fn record_failure(self, error: &str) {
        if let Ok(Some(artifact)) = self.resolve(&stored().unwrap_or_default(), &Options::default())
        {
            // The run is already failing, with the error that matters.
            _ = artifact.write(Vec::new(), vec![error.to_owned()], None);
        }
    }

    fn resolve(self, stored: &Stored, options: &Options) -> Result<Option<Artifact>, SettingError> {
        let is_for_ai_review = stored.unless(None, AI_REVIEW, switch)?.unwrap_or(true);
        let name = stored.unless(self.artifact, ARTIFACT, |name| Ok(name.parse()?))?;
        let Some(name) = name else { return Ok(None) };
        let folder = artifact_folder(stored, self.artifact_dir)?;
        Ok(Some(Artifact::new(folder, name, is_for_ai_review, options)))
    }
}

pub fn stored() -> Result<Stored, SettingError> {
    Ok(Stored { file: ConfigFile::find(KEYS)? })
}

pub fn excludes(stored: &Stored) -> Result<Vec<Path>, SettingError> {
    // These are never compared, but name the holder of each field that is.
    let holders = vec![Path::of_keys(&["metadata", "managedFields"])];
    Ok([stored.paths(EXCLUDE_PATHS, DEFAULT_EXCLUDES)?, holders].concat())
}

pub fn masks(stored: &Stored) -> Result<Vec<Path>, SettingError> {
    stored.paths(MASK_PATHS, "")
}

pub fn artifact_folder(stored: &Stored, given: Option<PathBuf>) -> Result<PathBuf, SettingError> {
    let folder = stored.unless(given, ARTIFACT_DIR, |text| Ok(text.into()))?;
    Ok(folder.unwrap_or_else(std::env::temp_dir))
}

/// The JSON Schema of `chant.yaml`.
#[cfg(feature = "cluster")]
pub fn config_schema() -> String {
    use serde_json::json;
    let paths = json!({"type": ["array", "string", "null"], "items": {"type": "string"}});
    let count = json!({"type": "integer", "minimum": 0});
    let (switch, text) = (json!({"type": "boolean"}), json!({"type": "string"}));
    let settings = [
        (&[EXCLUDE_PATHS, INCLUDE_PATHS, MASK_PATHS][..], paths),
        (&[CONTEXT, MAX_TOKENS, REVIEW_MAX_TOKENS], count),
        (&[FULL, AI_REVIEW], switch),
        (&[ARTIFACT, ARTIFACT_DIR], text),
        (&[COLOR], json!({"enum": ["auto", "always", "never", true, false]})),
        (&[FORMAT], json!({"enum": ["tree", "json", "markdown", "unified", "summary"]})),
    ];
    let mut schema = crate::lifecycle::Stack::schema();
    for (keys, of_value) in settings {
        keys.iter().for_each(|key| schema["properties"][key] = of_value.clone());
    }
    schema["additionalProperties"] = false.into();
    crate::report::json_text(&schema)
}
