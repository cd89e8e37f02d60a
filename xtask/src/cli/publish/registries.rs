//! The two options of each registry: its address, and leaving it out.

use clap::{Arg, ArgAction, ArgMatches, Command};

use crate::publish::registry::{self, Kind};

/// Those that are not left out, each with the address that was given.
pub struct Registries(pub Vec<(&'static Kind, Option<String>)>);

impl clap::Args for Registries {
    fn augment_args(command: Command) -> Command {
        registry::ALL.iter().fold(command, |command, &Kind { title, address_option, skip_option, bundle, .. }| {
            let address = Arg::new(address_option)
                .long(address_option)
                .value_name("URL")
                .conflicts_with_all([skip_option, "no_bundles"])
                .help(format!("Push the {bundle} bundle to this address [default: the matrix's, under `publish`]"));
            let skip = Arg::new(skip_option).long(skip_option).action(ArgAction::SetTrue);
            command.arg(address).arg(skip.help(format!("Push nothing to {title}")))
        })
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl clap::FromArgMatches for Registries {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let wanted = registry::ALL.iter().filter(|kind| !matches.get_flag(kind.skip_option));
        Ok(Self(wanted.map(|kind| (kind, matches.get_one(kind.address_option).cloned())).collect()))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}
