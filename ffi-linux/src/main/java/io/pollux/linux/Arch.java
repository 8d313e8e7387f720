package io.pollux.linux;

/** The processors whose system-call numbers and struct layouts are known. */
enum Arch {
  X86_64,
  AARCH64;

  /** Meaningful once {@link Platform#require} has passed. */
  static final Arch CURRENT = System.getProperty("os.arch").equals("aarch64") ? AARCH64 : X86_64;
}
