package walsim.report;

/** One section of a page. */
public sealed interface ReportSection permits Timeline, StepTrace, TableSection {}
