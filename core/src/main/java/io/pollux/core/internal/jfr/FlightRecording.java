package io.pollux.core.internal.jfr;

import jdk.jfr.FlightRecorder;

/** Tells whether events are worth making, without loading a class that may be absent. */
public final class FlightRecording {
  private static final boolean AVAILABLE =
      ModuleLayer.boot()
          .findModule("jdk.jfr")
          .filter(FlightRecording.class.getModule()::canRead)
          .isPresent();

  private FlightRecording() {}

  /** Any thread. Returns whether this JVM has Flight Recorder, and has started it. */
  public static boolean hasBegun() {
    return AVAILABLE && FlightRecorder.isInitialized();
  }
}
