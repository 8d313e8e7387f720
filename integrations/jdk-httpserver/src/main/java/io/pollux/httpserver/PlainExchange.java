package io.pollux.httpserver;

import static java.util.Objects.requireNonNull;

import com.sun.net.httpserver.Headers;
import com.sun.net.httpserver.HttpContext;
import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpPrincipal;
import io.pollux.http.Body;
import io.pollux.http.Request;
import io.pollux.http.Response;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.lang.System.Logger.Level;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import javax.net.ssl.SSLSession;
import org.jspecify.annotations.Nullable;

/** One request and its response. For one thread at a time, apart from the two streams. */
final class PlainExchange extends HttpExchange {
  private static final System.Logger LOG = System.getLogger("io.pollux.httpserver");

  private final Request request;
  private final URI uri;
  private final Context context;
  private final Headers responseHeaders = new Headers();
  private final ResponseStream response;
  private OutputStream output;
  private @Nullable InputStream input;
  private @Nullable Headers requestHeaders;
  private @Nullable Map<String, @Nullable Object> attributes;
  private @Nullable HttpPrincipal principal;
  private int status = -1;
  private boolean closed;

  PlainExchange(Request request, URI uri, Context context, ResponseStream response) {
    this.request = request;
    this.uri = uri;
    this.context = context;
    this.response = response;
    output = response;
  }

  void serve() {
    SSLSession session = request.peer().tlsSession();
    try {
      context.serve(session == null ? this : new SecureExchange(this, session), this);
    } catch (Throwable thrown) {
      fail(thrown);
    }
  }

  /** An IOException is most often a client that has left. */
  void fail(Throwable cause) {
    response.abort();
    LOG.log(
        cause instanceof IOException ? Level.DEBUG : Level.WARNING,
        () -> "the handler of " + request + " failed",
        cause);
  }

  @Override
  public void sendResponseHeaders(int code, long length) throws IOException {
    if (status != -1) {
      throw new IOException("the response's headers have already been sent");
    }
    if (code == 100) {
      return; // reading the request's body sends it
    }
    if (code < 200) {
      request.sendInterim(code, responseFields());
      return;
    }
    responseHeaders.set("Date", Dates.now());
    Response head = Response.of(code).withHeaders(responseFields());
    status = code;
    boolean bodiless =
        code == 204 || code == 205 || code == 304 || getRequestMethod().equals("HEAD");
    if (length != 0 && !bodiless) {
      responseHeaders.set("Content-Length", Long.toString(Math.max(length, 0)));
    }
    if (length < 0 || bodiless) {
      response.sendWithoutBody(head);
      close();
    } else {
      response.begin(head, length == 0 ? Body.UNKNOWN_LENGTH : length);
    }
  }

  /** The JDK lets a value have line breaks only as folds, which go. */
  private io.pollux.http.Headers responseFields() {
    List<String> fields = new ArrayList<>();
    responseHeaders.forEach(
        (name, values) ->
            values.forEach(value -> Collections.addAll(fields, name, value.replace("\r\n", ""))));
    return io.pollux.http.Headers.of(fields.toArray(String[]::new));
  }

  @Override
  public void close() {
    if (closed) {
      return;
    }
    closed = true;
    try (InputStream _ = input) {
      if (status == -1) {
        response.abort();
      } else {
        output.close();
      }
    } catch (IOException e) {
      fail(e);
    }
  }

  @Override
  public Headers getRequestHeaders() {
    if (requestHeaders == null) {
      Headers all = new Headers();
      request.headers().forEach(all::add);
      requestHeaders = Headers.of(all);
    }
    return requestHeaders;
  }

  @Override
  public InputStream getRequestBody() {
    if (input == null) {
      Body body = request.body();
      input =
          response.requestDone.isDone()
              ? body.stream()
              : new RequestStream(body, response.requestDone);
    }
    return input;
  }

  @Override
  public OutputStream getResponseBody() {
    return output;
  }

  @Override
  public void setStreams(@Nullable InputStream in, @Nullable OutputStream out) {
    if (in != null) {
      input = in;
    }
    if (out != null) {
      output = out;
    }
  }

  /** What is set here is this exchange's alone, and hides its context's attribute. */
  @Override
  public @Nullable Object getAttribute(String name) {
    Object shared = context.getAttributes().get(requireNonNull(name, "name"));
    return attributes == null ? shared : attributes.getOrDefault(name, shared);
  }

  @Override
  public void setAttribute(String name, @Nullable Object value) {
    if (attributes == null) {
      attributes = new HashMap<>();
    }
    attributes.put(requireNonNull(name, "name"), value);
  }

  void setPrincipal(HttpPrincipal authenticated) {
    principal = authenticated;
  }

  @Override
  public @Nullable HttpPrincipal getPrincipal() {
    return principal;
  }

  @Override
  public Headers getResponseHeaders() {
    return responseHeaders;
  }

  @Override
  public URI getRequestURI() {
    return uri;
  }

  @Override
  public String getRequestMethod() {
    return request.method();
  }

  @Override
  public HttpContext getHttpContext() {
    return context;
  }

  @Override
  public int getResponseCode() {
    return status;
  }

  @Override
  public InetSocketAddress getRemoteAddress() {
    return (InetSocketAddress) request.peer().remoteAddress();
  }

  @Override
  public InetSocketAddress getLocalAddress() {
    return (InetSocketAddress) request.peer().localAddress();
  }

  @Override
  public String getProtocol() {
    return request.version();
  }
}
