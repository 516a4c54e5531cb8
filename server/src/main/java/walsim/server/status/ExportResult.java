package walsim.server.status;

import walsim.server.output.LsnValue;

/** The result of {@code walsim export}: the exported LSN range and the number of segment files. */
public record ExportResult(LsnValue startLsn, LsnValue endLsn, int timeline, long segments) {}
