package walsim.analysis.verify;

/** Receives the progress of a verification, from several threads. */
public interface VerifyListener {
  /** {@code fraction} is the completed part of {@code activity}, from 0 to 1. */
  void onProgress(String backupName, String activity, double fraction);
}
