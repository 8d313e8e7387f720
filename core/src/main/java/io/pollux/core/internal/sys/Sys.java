package io.pollux.core.internal.sys;

/** The system in use, chosen once. Its parts are constants, so the JIT calls them directly. */
public final class Sys {
  public static final SystemCalls SYSTEM = new LinuxSystem();
  public static final SocketCalls SOCKETS = SYSTEM.sockets();
  public static final DescriptorCalls DESCRIPTORS = SYSTEM.descriptors();
  public static final ProcessCalls PROCESSES = SYSTEM.processes();
  public static final WatchCalls WATCHES = SYSTEM.watches();

  private Sys() {}
}
