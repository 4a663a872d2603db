//! Parameters that tune GoldenGate's speed, memory and reports. None of them changes data.

use super::Shape::*;
use super::*;

#[rustfmt::skip]
pub(super) static PARAMETERS: &[Keyword] = &[
    inert("BATCHSQL", REPLICAT, Nothing, "Applies changes in sets, as rgg always does.")
        .with(BATCHES),
    inert("GROUPTRANSOPS", BOTH, COUNT, "Commits several source transactions together."),
    inert("MAXTRANSOPS", REPLICAT, COUNT, "Splits large transactions, which rgg keeps whole."),
    inert("SPLIT_TRANS_RECS", REPLICAT, COUNT, "Spreads a large transaction over appliers.")
        .also(&["SPLIT_TRANS_REC"]),
    inert("APPLY_PARALLELISM", REPLICAT, COUNT, "Counts the appliers.")
        .also(&["MIN_APPLY_PARALLELISM", "MAX_APPLY_PARALLELISM"]),
    inert("MAP_PARALLELISM", REPLICAT, COUNT, "Counts the threads that read the trail."),
    inert("LOOK_AHEAD_TRANSACTIONS", REPLICAT, COUNT, "Sizes the scheduler's window."),
    inert("CHUNK_SIZE", REPLICAT, Unchecked, "Sets the size from which a transaction runs alone."),
    inert("COMMIT_SERIALIZATION", REPLICAT, Unchecked, "Commits in the source's order."),
    inert("COORDSTATINTERVAL", REPLICAT, COUNT, "Paces the coordinator of apply threads.")
        .also(&["COORDTIMER"]),
    inert("USEDEDICATEDCOORDINATIONTHREAD", REPLICAT, Nothing, "Keeps one thread for barriers."),
    inert("INSERTAPPEND", REPLICAT, Nothing, "Tunes inserts on Oracle.").also(&["NOINSERTAPPEND"]),
    inert("DYNSQL", REPLICAT, Nothing, "Chooses between prepared and literal SQL.")
        .also(&["NODYNSQL"]),
    inert("USEDATEPREFIX", REPLICAT, Nothing, "Spells literals for Teradata.")
        .also(&["USETIMEPREFIX", "USETIMESTAMPPREFIX"]),
    inert("OPTIMIZESQLUPDATES", REPLICAT, Unchecked, "Tunes the SQL sent to Oracle.")
        .also(&["NOUSEOCIDBOPS"]),
    inert("HAVEUDTWITHNCHAR", REPLICAT, Nothing, "Connects to Oracle in UTF-8."),
    inert("AUDITREPS", REPLICAT, Nothing, "Applies inside NonStop transactions.")
        .also(&["NOAUDITREPS"]),
    inert("CHECKOPCOMPLETE", REPLICAT, Nothing, "Verifies records that come in pieces.")
        .also(&["NOCHECKOPCOMPLETE"]),
    inert("MAXSQLSTATEMENTS", BOTH, COUNT, "Sizes a cache of statements.")
        .also(&["MAXFETCHSTATEMENTS"]),
    inert("RETRYDELAY", REPLICAT, COUNT, "Paces the retries of REPERROR."),
    inert("TRANSACTIONTIMEOUT", REPLICAT, Unchecked, "Gives up on a transaction that never ends."),
    inert("CHECKPOINTSECS", BOTH, COUNT, "Paces checkpoints.").also(&["CHECKPOINTBYTES"]),
    inert("EOFDELAY", BOTH, COUNT, "Paces polling when there is nothing to read.")
        .also(&["EOFDELAYCSECS"]),
    inert("FLUSHSECS", EXTRACT, COUNT, "Limits how long output is buffered.").also(&["FLUSHCSECS"]),
    inert("BR", EXTRACT, Unchecked, "Saves long transactions to shorten recovery."),
    inert("CACHEMGR", BOTH, Unchecked, "Sizes memory and spill space.")
        .also(&["TRANSMEMORY", "LOBMEMORY", "BLOBMEMORY"]),
    inert("THREADOPTIONS", EXTRACT, Unchecked, "Tunes the log readers of an Oracle cluster."),
    inert("DYNAMICRESOLUTION", BOTH, Nothing, "Chooses when tables are looked up.")
        .also(&["NODYNAMICRESOLUTION"]),
    inert("NUMFILES", BOTH, COUNT, "Reserves room for tables and trails.")
        .also(&["ALLOCFILES", "NUMEXTRACTS", "MAXWILDCARDENTRIES"]),
    inert("FUNCTIONSTACKSIZE", BOTH, COUNT, "Reserves room for function arguments."),
    inert("DICTIONARY_CACHE_SIZE", EXTRACT, COUNT, "Sizes the cache of table definitions."),
    inert("POOLSIZE", EXTRACT, Unchecked, "Tunes memory in early releases.")
        .also(&["USEPOOL", "INITIALIZEHEAP", "ALLOWLARGETABLE"]),
    inert("TRANSBLOCKSIZE", EXTRACT, Unchecked, "Tunes transaction buffers in early releases.")
        .also(&["USETRANSBLOCKS"]),
    inert("ENABLE_HEARTBEAT_TABLE", BOTH.or(GLOBALS), Nothing, "Follows GoldenGate's heartbeat tables.")
        .also(&["DISABLE_HEARTBEAT_TABLE"]),
    inert("REPORT", BOTH, Unchecked, "Schedules statistics in the report."),
    inert("REPORTCOUNT", BOTH, Unchecked, "Reports a running count of records."),
    inert("REPORTROLLOVER", BOTH, Unchecked, "Schedules a fresh report file."),
    inert("STATOPTIONS", BOTH, Unchecked, "Chooses the figures in the report.").also(&["LAGSTATS"]),
    inert("WARNLONGTRANS", EXTRACT, Unchecked, "Warns of transactions that stay open."),
    inert("WARNRATE", REPLICAT, COUNT, "Paces warnings about database errors."),
    inert("DIAGLOGRECS", EXTRACT, COUNT, "Keeps recent log records for support."),
    inert("TRACE", BOTH, Unchecked, "Writes a trace for support.")
        .also(&["TRACE2", "TLTRACE", "TRACEAPI", "REPSQLLOG"]).with(TRACE),
    inert("PTKMONITORFREQUENCY", BOTH.or(MANAGER), COUNT, "Paces the sampling of metrics."),
    inert("PTKCAPTUREPROCSTATS", BOTH.or(MANAGER), NAME, "Collects metrics on the process.")
        .also(&["PTKCAPTURETABLESTATS", "PTKCAPTUREQUEUESTATS"]),
    inert("PTKCAPTUREBATCHSQL", BOTH, NAME, "Collects metrics on one stage.")
        .also(&["PTKCAPTURECACHEMGR", "PTKCAPTUREIFT", "PTKCAPTURENETWORK"]),
];

#[rustfmt::skip]
static BATCHES: &[Keyword] = &[
    inert("BATCHESPERQUEUE", REPLICAT, COUNT, "Sizes the sets.")
        .also(&["BATCHTRANSOPS", "BYTESPERQUEUE", "OPSPERBATCH", "OPSPERQUEUE"]),
    inert("BATCHERRORMODE", REPLICAT, Nothing, "Chooses how a failed set is retried.")
        .also(&["NOBATCHERRORMODE", "ERRORHANDLING", "NOERRORHANDLING"]),
    inert("BYPASSPKCHECK", REPLICAT, Nothing, "Chooses the keys that order the sets.")
        .also(&["NOBYPASSPKCHECK", "CHECKUNIQUEKEYS", "NOCHECKUNIQUEKEYS"]),
    inert("THREADS", REPLICAT, Bracketed, "Limits batching to some apply threads."),
    inert("TRACE", REPLICAT, Nothing, "Traces the batching."),
];

#[rustfmt::skip]
static TRACE: &[Keyword] = &[
    inert("DDL", BOTH, Nothing, "Chooses whether DDL is traced.")
        .also(&["DDLINCLUDE", "DDLONLY", "NODDL"]),
    inert("FILE", BOTH, Unchecked, "Names the trace file."),
];
