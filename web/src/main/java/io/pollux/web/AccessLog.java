package io.pollux.web;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.pollux.core.EventLoop;
import io.pollux.http.HttpHandler;
import io.pollux.http.Outcome;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * A filter that writes a line in the combined format as each request ends. A thread of its own does
 * the writing. Should that fall 4 MiB behind, lines are {@linkplain #droppedLines dropped}. Close
 * it after its servers.
 */
public final class AccessLog implements HttpHandler.Filter, AutoCloseable {
  /** The status that nginx made usual for a request that got no response. */
  private static final int UNANSWERED = 499;

  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("dd/MMM/yyyy:HH:mm:ss Z", Locale.US)
          .withZone(ZoneId.systemDefault());

  private final LineQueue lines;

  private AccessLog(OutputStream target) {
    lines = LineQueue.start(target);
  }

  /** Returns a log that appends to {@code file}, which is made if need be. */
  public static AccessLog to(Path file) throws IOException {
    return to(Files.newOutputStream(file, StandardOpenOption.CREATE, StandardOpenOption.APPEND));
  }

  /** Returns a log that writes to {@code target}, and closes it in the end. */
  public static AccessLog to(OutputStream target) {
    return new AccessLog(requireNonNull(target, "target"));
  }

  @Override
  public Reply handle(Request request, HttpHandler next) throws Exception {
    InetAddress client = Forwarded.clientOf(request).address();
    String before =
        (client == null ? "-" : client.getHostAddress())
            + " - - ["
            + TIME.format(Instant.now())
            + "] "
            + quote(
                request.method()
                    + " "
                    + request.prefix()
                    + request.target()
                    + " "
                    + request.version());
    String after = quote(request.header("Referer")) + " " + quote(request.header("User-Agent"));
    EventLoop loop = request.peer().loop();
    var _ =
        request
            .ended()
            .thenAccept(
                outcome -> lines.add(before + " " + describe(outcome) + " " + after + "\n", loop));
    return next.handle(request);
  }

  private static String describe(Outcome outcome) {
    return (outcome.status() == 0 ? UNANSWERED : outcome.status())
        + " "
        + (outcome.bodyBytes() == 0 ? "-" : Long.toString(outcome.bodyBytes()));
  }

  /** Each character of a field is one byte as it was sent. */
  private static String quote(@Nullable String text) {
    StringBuilder quoted = new StringBuilder("\"");
    requireNonNullElse(text, "-")
        .chars()
        .forEach(
            it -> {
              if (it < ' ' || it > '~' || it == '"' || it == '\\') {
                quoted.append("\\x").append(HexFormat.of().withUpperCase().toHexDigits((byte) it));
              } else {
                quoted.append((char) it);
              }
            });
    return quoted.append('"').toString();
  }

  /** Returns how many lines were lost to a slow or failing target. */
  public long droppedLines() {
    return lines.dropped();
  }

  /** Waits until the lines so far are written, and closes the target. */
  @Override
  public void close() {
    try {
      lines.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
