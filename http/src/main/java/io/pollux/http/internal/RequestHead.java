package io.pollux.http.internal;

import java.util.List;

/**
 * What comes before the body of a request.
 *
 * @param length of the body; zero if there is none, or {@link Fields#UNKNOWN_LENGTH}
 */
public record RequestHead(String method, String target, Fields fields, long length) {
  public boolean hasBody() {
    return length != 0;
  }

  /** Refuses any other expectation. */
  public boolean expectsContinue() throws BadMessage {
    if (!fields.has(Field.EXPECT)) {
      return false;
    }
    List<String> expectations = fields.items(Field.EXPECT.title);
    if (!expectations.stream().allMatch("100-continue"::equalsIgnoreCase)) {
      throw new BadMessage(417, "the only expectation that is supported is 100-continue");
    }
    return !expectations.isEmpty();
  }

  /** Returns about how much heap it takes. */
  public int heapBytes() {
    return 2 * target.length() + fields.size();
  }
}
