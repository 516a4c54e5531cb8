package walsim.explore.trace;

import walsim.scenario.Transcript;

/** The transcript and the trace of one simulated run. */
public record TracedRun(Transcript transcript, Trace trace) {}
