/**
 * Flight Recorder's events. A runtime may lack {@code jdk.jfr}, so touch none of them unless {@link
 * io.pollux.core.internal.jfr.FlightRecording#hasBegun}.
 */
package io.pollux.core.internal.jfr;
