package walsim.sim.runtime;

/** The 64-bit hashes with which a search recognizes a state. */
public final class HashMixer {
  private HashMixer() {}

  /** Combines two values; not commutative. The constants are those of SplitMix64. */
  public static long mix(long first, long second) {
    long bits = first * 0x9E3779B97F4A7C15L + second + 1;
    bits = (bits ^ bits >>> 30) * 0xBF58476D1CE4E5B9L;
    bits = (bits ^ bits >>> 27) * 0x94D049BB133111EBL;
    return bits ^ bits >>> 31;
  }

  static long of(String text) {
    long hash = 0;
    for (int i = 0; i < text.length(); i++) {
      hash = hash * 1_000_003 + text.charAt(i);
    }
    return mix(hash, 0);
  }
}
