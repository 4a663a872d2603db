//! One line an event on standard error: time, level, group and message.

use std::fmt;
use std::io;

use tracing::{Event, Level, Subscriber};
use tracing_subscriber::filter::Targets;
use tracing_subscriber::fmt::format::{Writer, debug_fn};
use tracing_subscriber::fmt::{FmtContext, FormatEvent, FormatFields, FormattedFields};
use tracing_subscriber::prelude::*;
use tracing_subscriber::registry::LookupSpan;

use super::render::has_colour;

/// `RGG_LOG` overrides `level`. The drivers' own events stay off, since they may quote data.
pub(super) fn start(level: Level) {
    let level = std::env::var("RGG_LOG").ok().and_then(|level| level.parse().ok()).unwrap_or(level);
    let layer = tracing_subscriber::fmt::layer()
        .with_writer(io::stderr)
        .log_internal_errors(false)
        .with_ansi(has_colour(&io::stderr()))
        .fmt_fields(debug_fn(|writer, _, value| write!(writer, "{value:?}")))
        .event_format(Line);
    tracing_subscriber::registry()
        .with(layer)
        .with(Targets::new().with_target("rgg", level))
        .init();
}

struct Line;

impl<S: Subscriber + for<'a> LookupSpan<'a>, N: for<'a> FormatFields<'a> + 'static>
    FormatEvent<S, N> for Line
{
    fn format_event(
        &self,
        context: &FmtContext<'_, S, N>,
        mut writer: Writer<'_>,
        event: &Event<'_>,
    ) -> fmt::Result {
        let level = *event.metadata().level();
        let colour = match level {
            Level::ERROR => "31",
            Level::WARN => "33",
            _ => "2",
        };
        let (on, off) = if writer.has_ansi_escapes() {
            (format!("\x1b[{colour}m"), "\x1b[0m")
        } else {
            Default::default()
        };
        write!(writer, "{on}{:.3} {level:<5}{off} ", jiff::Timestamp::now())?;
        for span in context.event_scope().into_iter().flatten() {
            span.extensions()
                .get::<FormattedFields<N>>()
                .map_or(Ok(()), |group| write!(writer, "{group}: "))?;
        }
        context.format_fields(writer.by_ref(), event)?;
        writeln!(writer)
    }
}
