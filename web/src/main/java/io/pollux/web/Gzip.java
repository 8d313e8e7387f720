package io.pollux.web;

import io.pollux.http.Headers;
import io.pollux.http.HttpHandler;
import io.pollux.http.Reply;
import io.pollux.http.Request;
import io.pollux.http.Response;
import java.util.regex.Pattern;

/**
 * A filter that compresses text for the clients that accept gzip. It leaves alone ranges, event
 * streams, bodies under 256 bytes, and what is encoded already or says {@code no-transform}.
 */
public final class Gzip implements HttpHandler.Filter {
  private static final int BYTES_MIN = 256;
  private static final Pattern COMPRESSIBLE =
      Pattern.compile(
          "(text/(?!event-stream)[^;]*|[^;]*\\+(json|xml)|application/(json|x-ndjson|xml|javascript|wasm|yaml)|font/(ttf|otf)) *(;.*)?",
          Pattern.CASE_INSENSITIVE);

  /** Makes the filter. */
  public Gzip() {}

  @Override
  public Reply handle(Request request, HttpHandler next) throws Exception {
    return next.handle(request).map(response -> encode(request.headers(), response));
  }

  private static Response encode(Headers asked, Response response) {
    if (response.status() == 304) {
      return Vary.on("Accept-Encoding", asValidated(asked, response));
    }
    if (!isCompressible(response)) {
      return response;
    }
    Response varied = Vary.on("Accept-Encoding", response);
    long length = response.body().length();
    if (response.status() == 206 || !prefersGzip(asked) || (length >= 0 && length < BYTES_MIN)) {
      return varied;
    }
    Headers headers =
        varied
            .headers()
            .with("Content-Encoding", "gzip")
            .without("Content-Length")
            .without("Accept-Ranges")
            .without("Content-Digest")
            .without("Repr-Digest");
    return weakened(varied.withHeaders(headers).withBody(response.body().gzipped()));
  }

  private static boolean isCompressible(Response response) {
    String type = response.header("Content-Type");
    return type != null
        && response.status() >= 200
        && response.header("Content-Encoding") == null
        && !response.headers().lists("Cache-Control", "no-transform")
        && COMPRESSIBLE.matcher(type).matches();
  }

  private static boolean prefersGzip(Headers asked) {
    double quality = asked.quality("Accept-Encoding", "gzip");
    return quality > 0 && quality >= asked.quality("Accept-Encoding", "identity");
  }

  /** A 304 names the form that the client has. */
  private static Response asValidated(Headers asked, Response unchanged) {
    String tag = unchanged.header("ETag");
    return tag != null && asked.lists("If-None-Match", "W/" + tag)
        ? weakened(unchanged)
        : unchanged;
  }

  /** A strong tag promises the same bytes. */
  private static Response weakened(Response response) {
    String tag = response.header("ETag");
    return tag == null || tag.startsWith("W/") ? response : response.withHeader("ETag", "W/" + tag);
  }
}
