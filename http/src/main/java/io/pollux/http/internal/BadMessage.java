package io.pollux.http.internal;

import java.io.Serial;
import java.net.ProtocolException;

/** A peer's message that cannot be accepted. The text never quotes the peer. */
public final class BadMessage extends ProtocolException {
  @Serial private static final long serialVersionUID = 1;

  /** What a server answers. */
  public final int status;

  public BadMessage(String message) {
    this(400, message);
  }

  public BadMessage(int status, String message) {
    super(message);
    this.status = status;
  }

  public static BadMessage tooLarge(long maxBodyBytes) {
    return new BadMessage(413, "the body is over maxBodyBytes (" + maxBodyBytes + ")");
  }

  public static BadMessage shortOfMemory() {
    return new BadMessage(Status.UNAVAILABLE, "the server is short of memory");
  }

  /** Returns this as a client's users get it: it has no status that they should answer with. */
  public ProtocolException fromServer() {
    return new ProtocolException(getMessage());
  }
}
