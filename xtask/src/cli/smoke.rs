//! `slipway smoke`.

use std::{num::NonZeroU16, time::Duration};

use anyhow::Result;
use camino::Utf8PathBuf;

use super::{Context, Status};
use crate::{
    check::smoke::{self, Delegate, Feed, Images, Normalisation, Setup, Test},
    recipe::matrix::Share,
    util::{error::usage, files},
};

#[derive(clap::Args)]
pub struct Args {
    /// A shared library for this host: .so, .dylib or .dll
    library: Utf8PathBuf,
    /// Run this .tflite model; on a fixed pattern, unless --input or --images is given
    #[arg(long, value_name = "FILE")]
    model: Option<Utf8PathBuf>,
    /// The raw bytes of the model's inputs, one after another. Repeatable: one run each
    #[arg(long, value_name = "FILE", requires = "model", conflicts_with = "images")]
    input: Vec<Utf8PathBuf>,
    /// Classify the JPEG and PNG files in this list of `path,label` rows
    #[arg(long, value_name = "CSV", requires = "model")]
    images: Option<Utf8PathBuf>,
    /// The names of the model's classes, one a line
    #[arg(long, value_name = "FILE", requires = "images")]
    labels: Option<Utf8PathBuf>,
    /// Subtract this from each pixel (0 to 255)
    #[arg(long, value_name = "N", requires = "images", allow_negative_numbers = true)]
    mean: Option<f32>,
    /// Then divide each pixel by this
    #[arg(long, value_name = "N", requires = "images", allow_negative_numbers = true)]
    std: Option<f32>,
    /// Exit 1 below this accuracy: 0.9 or 90%
    #[arg(long, value_name = "SHARE", requires = "images")]
    min_accuracy: Option<Share>,
    /// Run the model through `xnnpack`, or through the delegate in this library
    #[arg(long, value_name = "xnnpack|LIBRARY", requires = "model")]
    delegate: Option<String>,
    /// The threads of the interpreter and of XNNPACK [default: one]
    #[arg(long, value_name = "N", requires = "model")]
    threads: Option<NonZeroU16>,
    /// Run this library too, and compare outputs and latency
    #[arg(long, value_name = "OLD_LIBRARY", requires = "model")]
    against: Option<Utf8PathBuf>,
    /// Give up when loading, or one run, takes longer
    #[arg(long, value_name = "SECONDS", default_value_t = smoke::DEFAULT_TIMEOUT.as_secs())]
    #[arg(value_parser = clap::value_parser!(u64).range(1..))]
    timeout: u64,
    /// Be the child process. The argument is then the folder of its job
    #[arg(long, hide = true)]
    worker: bool,
}

pub fn run(args: Args, cx: &Context) -> Result<Status> {
    if args.worker {
        return smoke::serve(&args.library).map(|()| Status::Done);
    }
    let optional = [&args.model, &args.images, &args.labels, &args.against].into_iter().flatten();
    if let Some(missing) =
        std::iter::once(&args.library).chain(optional).chain(&args.input).find(|file| !file.is_file())
    {
        return Err(usage(format!("`{missing}` is not a file; check the path")));
    }
    let normalisation = Normalisation::new(args.mean, args.std).map_err(usage)?;
    let feed = match args.images {
        Some(list) => Feed::Images(Images { list, labels: args.labels, normalisation }),
        None => Feed::Raw(args.input),
    };
    let test = Test {
        library: &args.library,
        model: args.model.as_deref().map(|model| (model, &feed)),
        against: args.against.as_deref(),
        search: None,
        timeout: Duration::from_secs(args.timeout),
    };
    let here = files::absolute(".".into())?;
    let delegate = args.delegate.map(|text| Delegate::named(&text, &here));
    if let Some(Delegate::Library(path)) = &delegate
        && !path.is_file()
    {
        return Err(usage(format!("`{path}` is not a file; give --delegate `xnnpack`, or a delegate's library")));
    }
    let report = smoke::run(&test, &Setup { delegate, threads: args.threads }, cx.progress())?;
    cx.emit(&report, || report.to_string())?;
    let shortfall = report.shortfall(args.min_accuracy).inspect(|message| cx.console.error(message));
    Ok(Status::failed_if(shortfall.is_some()))
}
