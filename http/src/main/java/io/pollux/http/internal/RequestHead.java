package io.pollux.http.internal;

/**
 * What comes before the body of a request.
 *
 * @param length of the body; zero if there is none, or {@link Fields#UNKNOWN_LENGTH}
 */
public record RequestHead(String method, String target, Fields fields, long length) {
  public boolean hasBody() {
    return length != 0;
  }

  /** Returns about how much heap it takes. */
  public int heapBytes() {
    return 2 * target.length() + fields.size();
  }
}
