package io.pollux.http.internal.h2;

import java.util.List;

/** Why a stream or a connection ends: RFC 9113, section 7. A peer may send any other number. */
public final class ErrorCode {
  public static final int NO_ERROR = 0;
  public static final int PROTOCOL_ERROR = 1;
  public static final int INTERNAL_ERROR = 2;
  public static final int FLOW_CONTROL_ERROR = 3;
  public static final int STREAM_CLOSED = 5;
  public static final int FRAME_SIZE_ERROR = 6;
  public static final int REFUSED_STREAM = 7;
  public static final int CANCEL = 8;
  public static final int COMPRESSION_ERROR = 9;
  public static final int ENHANCE_YOUR_CALM = 11;
  public static final int HTTP_1_1_REQUIRED = 13;

  private static final List<String> NAMES =
      List.of(
          """
      NO_ERROR PROTOCOL_ERROR INTERNAL_ERROR FLOW_CONTROL_ERROR SETTINGS_TIMEOUT STREAM_CLOSED \
      FRAME_SIZE_ERROR REFUSED_STREAM CANCEL COMPRESSION_ERROR CONNECT_ERROR ENHANCE_YOUR_CALM \
      INADEQUATE_SECURITY HTTP_1_1_REQUIRED\
      """
              .split(" "));

  private ErrorCode() {}

  public static String name(int code) {
    return code >= 0 && code < NAMES.size() ? NAMES.get(code) : "0x" + Integer.toHexString(code);
  }
}
