package walsim.bench;

import java.util.function.DoubleSupplier;

/**
 * The walsim and peer implementations of one job. Each call runs the job once and returns the
 * elapsed seconds. A job without a peer has an empty {@code peerName}.
 */
record BenchmarkPair(String job, DoubleSupplier walsim, String peerName, DoubleSupplier peer) {}
