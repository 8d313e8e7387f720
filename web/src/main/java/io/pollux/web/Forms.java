package io.pollux.web;

import static java.util.Objects.requireNonNull;

import io.pollux.core.EventLoop;
import io.pollux.http.HttpException;
import io.pollux.http.HttpHandler;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;

/**
 * Reads the forms that browsers send, urlencoded or multipart. One that is malformed answers 400,
 * one over a limit 413, and another kind of body, or an unknown charset, 415.
 *
 * {@snippet :
 * router.post("/upload", Forms.handler((request, form) -> {
 *   for (Part part = form.next(); part != null; part = form.next()) {
 *     Files.copy(part.stream(), uploads.resolve(UUID.randomUUID().toString()));
 *   }
 *   return Response.redirect("/");
 * }));
 * }
 */
public final class Forms {
  private static final ThreadFactory READERS = Thread.ofVirtual().name("pollux-form").factory();

  private Forms() {}

  /** Answers a form while it arrives. */
  @FunctionalInterface
  public interface Handler {
    /** This may block, wherever the scheduler runs other handlers. */
    Reply handle(Request request, FormReader form) throws Exception;
  }

  /** Returns the values of each field, as text and in order. Files are passed over. */
  public static Map<String, List<String>> fields(Request request) throws IOException {
    Map<Part, byte[]> contents = new LinkedHashMap<>();
    FormReader form = FormReader.of(request, FormLimits.DEFAULTS);
    for (Part part = form.next(); part != null; part = form.next()) {
      if (part.fileName() == null) {
        contents.put(part, part.bytes());
      }
    }
    // Only now is the charset known, since the field that names it may be the last.
    Map<String, List<String>> fields = new LinkedHashMap<>();
    contents.forEach(
        (part, bytes) ->
            fields.computeIfAbsent(part.name(), _ -> new ArrayList<>()).add(part.textOf(bytes)));
    return fields;
  }

  /**
   * Returns the first value of one of the {@link #fields}.
   *
   * @throws HttpException with 400 if the form has none
   */
  public static String field(Request request, String name) throws IOException {
    List<String> values = fields(request).get(name);
    if (values == null) {
      throw new HttpException(400, "the form has no field " + name);
    }
    return values.getFirst();
  }

  /** Returns a handler with the default limits. */
  public static HttpHandler handler(Handler handler) {
    return handler(FormLimits.DEFAULTS, handler);
  }

  /** Returns a handler that streams each form, part by part, so that its size costs no memory. */
  public static HttpHandler handler(FormLimits limits, Handler handler) {
    requireNonNull(limits, "limits");
    requireNonNull(handler, "handler");
    HttpHandler reading = request -> handler.handle(request, FormReader.of(request, limits));
    return HttpHandler.streaming(
        request -> EventLoop.inCallback() ? offLoop(request, reading) : reading.handle(request));
  }

  private static Reply offLoop(Request request, HttpHandler handler) {
    CompletableFuture<Reply> reply = new CompletableFuture<>();
    READERS
        .newThread(
            () -> {
              try {
                reply.complete(handler.handle(request));
              } catch (Throwable thrown) {
                reply.completeExceptionally(thrown);
              }
            })
        .start();
    return Reply.later(reply);
  }
}
