package io.pollux.http.internal.h1;

import io.pollux.core.Input;
import io.pollux.core.Output;
import io.pollux.http.internal.RequestHead;
import io.pollux.http.internal.Status;
import java.io.IOException;
import java.net.ProtocolException;

/** Asks an HTTP proxy for a tunnel: RFC 9110, section 9.3.6. */
record ConnectDialogue(Http1ClientConnection owner, ProxyHop hop) implements Tunnel.Dialogue {
  @Override
  public void begin() {
    String authority = hop.origin().host() + ":" + hop.origin().port();
    Output request = new Output();
    Http1Encoder.writeRequest(
        new RequestHead("CONNECT", authority, hop.proxy().fields(), 0), authority, false, request);
    owner.pooled.connection().write(request);
  }

  @Override
  public boolean read(Input input) throws IOException {
    ResponseParser.Parsed answer = owner.parser.parse("CONNECT", input);
    int status = answer == null ? 0 : answer.head().status();
    if (status >= 300) {
      throw new ProtocolException(
          ("the proxy answered CONNECT with " + status + " " + Status.phrase(status)).trim());
    }
    return status >= 200;
  }
}
