//! Parameters of Manager, GLOBALS and DEFGEN.

use super::Shape::*;
use super::*;

#[rustfmt::skip]
pub(super) static PARAMETERS: &[Keyword] = &[
    carried("PORT", MANAGER, PORT, "Sets the port that Manager listens on."),
    inert("DYNAMICPORTLIST", MANAGER, Unchecked, "Reserves ports for Collectors.")
        .also(&["DYNAMICPORTREASSIGNDELAY"]),
    refused("ACCESSRULE", MANAGER, Unchecked, "Admits or refuses connections."),
    inert("AUTOSTART", MANAGER, Groups, "Starts groups along with Manager."),
    inert("AUTORESTART", MANAGER, Groups, "Starts groups again after they fail.").with(RESTARTS),
    inert("AUTORESTARTINTERVAL", MANAGER, Unchecked, "Paces restarts in early releases.")
        .also(&["AUTORESTARTMINTIME", "RESTARTINTERVAL", "MAXABENDRESTARTS"]),
    inert("BOOTDELAYMINUTES", MANAGER, COUNT, "Waits after the machine starts."),
    inert("STARTUPVALIDATIONDELAY", MANAGER, COUNT, "Waits before checking on a new process.")
        .also(&["STARTUPVALIDATIONDELAYCSECS"]),
    inert("CHECKMINUTES", MANAGER, COUNT, "Paces Manager's upkeep."),
    inert("MONITORING_HEARTBEAT_TIMEOUT", MANAGER, COUNT, "Sets when a silent process counts as hung."),
    inert("LAGREPORTMINUTES", MANAGER, COUNT, "Paces the checks of lag.").also(&["LAGREPORTHOURS"]),
    inert("LAGINFOSECONDS", MANAGER, COUNT, "Sets the lag that is worth a note.")
        .also(&["LAGINFOMINUTES", "LAGINFOHOURS"]),
    inert("LAGCRITICALSECONDS", MANAGER, COUNT, "Sets the lag that is worth a warning.")
        .also(&["LAGCRITICALMINUTES", "LAGCRITICALHOURS"]),
    inert("UPREPORTMINUTES", MANAGER, COUNT, "Paces reports of running processes.")
        .also(&["UPREPORTHOURS"]),
    inert("DOWNREPORTMINUTES", MANAGER, COUNT, "Paces reports of stopped processes.")
        .also(&["DOWNREPORTHOURS"]),
    inert("DOWNCRITICAL", MANAGER, Nothing, "Reports a stopped process as critical."),
    inert("PURGEDDLHISTORY", MANAGER, Unchecked, "Trims GoldenGate's DDL tables.")
        .also(&["PURGEDDLHISTORYALT", "PURGEMARKERHISTORY"]),
    inert("PURGEOLDTASKS", MANAGER, Unchecked, "Trims records of past runs.")
        .also(&["PURGEOLDHISTORY", "CLEANUPSAVECOUNT", "VERIDATAREPORTAGE"]),
    inert("USETHREADS", MANAGER, Nothing, "Chooses how Manager does its upkeep.")
        .also(&["NOUSETHREADS"]),
    inert("SYSLOG", MANAGER.or(GLOBALS), Unchecked, "Chooses the messages for the system log."),
    inert("CHECKPOINTTABLE", GLOBALS, NAME, "Names the default checkpoint table."),
    inert("GGSCHEMA", GLOBALS, NAME, "Names the schema of GoldenGate's own tables."),
    inert("HEARTBEATTABLE", GLOBALS, NAME, "Names the heartbeat table.").also(&["HEARTBEAT_TABLE"]),
    inert("DDLTABLE", GLOBALS, Unchecked, "Configures the DDL trigger.")
        .also(&["MARKERTABLE", "DDLRULEHINT"]),
    refused("ALLOWINVISIBLEINDEXKEYS", GLOBALS, Nothing, "Decides which indexes may identify a row.")
        .also(&["ALLOWNONVALIDATEDKEYS", "ALLOWNULLABLEKEYS", "NOALLOWNULLABLEKEYS"]),
    refused("EXCLUDEWILDCARDOBJECTSONLY", GLOBALS, Nothing, "Spares tables named in full from wildcard exclusions."),
    refused("NAMEMATCHEXACT", GLOBALS, Nothing, "Matches names only in the same letter case."),
    inert("NAMEMATCHIGNORECASE", GLOBALS, Nothing, "Matches names in any letter case.")
        .also(&["NAMEMATCHNOWARNING"]),
    inert("USEANSISQLQUOTES", GLOBALS, Nothing, "Reads double quotes as names."),
    refused("NOUSEANSISQLQUOTES", GLOBALS, Nothing, "Reads double quotes as text."),
    inert("ENABLECATALOGNAMES", GLOBALS, Nothing, "Allows names of three parts."),
    inert("NAMECCSID", GLOBALS.or(DEFGEN), NAME, "Sets the encoding of names or sessions.")
        .also(&["SESSIONCHARSET"]),
    refused("ALLOWOUTPUTDIR", GLOBALS, PATH, "Lets senders write under a folder."),
    refused("OUTPUTFILEUMASK", GLOBALS, NAME, "Restricts who may read new files."),
    inert("CREDENTIALSTORELOCATION", GLOBALS, PATH, "Locates Oracle's key stores.")
        .also(&["WALLETLOCATION"]),
    inert("MASTERKEYNAME", GLOBALS, Unchecked, "Configures Oracle's encryption.")
        .also(&["CRYPTOENGINE"]),
    inert("ENABLEMONITORING", GLOBALS, Unchecked, "Admits Oracle's monitoring agents.")
        .also(&["ENABLEMONITORAGENT", "XAGENABLE"]),
    inert("MGRSERVNAME", GLOBALS, NAME, "Names Manager's Windows service."),
    inert("MAXGROUPS", GLOBALS, COUNT, "Caps the number of groups."),
    inert("LOGOUT_RECV_TIMEOUT", GLOBALS, COUNT, "Limits the wait when logging out."),
    inert("NODUPMSGSUPPRESSION", GLOBALS, Nothing, "Logs repeated messages in full."),
    inert("USEIPV4", GLOBALS, Nothing, "Picks one version of IP.").also(&["USEIPV6"]),
    inert("TRAILBYTEORDER", GLOBALS, NAME, "Picks the byte order of Oracle's format."),
    inert("TRAIL_SEQLEN_9D", GLOBALS, Nothing, "Adjusts the naming and locking of trail files.")
        .also(&["TRAIL_SEQLEN_6D", "UNLOCKEDTRAILFILES"]),
    inert("USE_TRAILDEFS", GLOBALS, Nothing, "Trusts the definitions in the trail."),
    refused("NO_USE_TRAILDEFS", GLOBALS, Nothing, "Distrusts the definitions in the trail."),
    refused("DEFSFILE", DEFGEN, Unchecked, "Names the file of definitions to write."),
    refused("NOCATALOG", DEFGEN, Nothing, "Writes definitions without their container."),
];

#[rustfmt::skip]
static RESTARTS: &[Keyword] = &[
    inert("RETRIES", MANAGER, COUNT, "Caps the attempts."),
    inert("WAITMINUTES", MANAGER, COUNT, "Waits between attempts.").also(&["WAITSECONDS"]),
    inert("RESETMINUTES", MANAGER, COUNT, "Sets when attempts are forgotten.")
        .also(&["RESETSECONDS"]),
];
