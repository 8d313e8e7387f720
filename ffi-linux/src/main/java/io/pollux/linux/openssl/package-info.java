/**
 * The system's OpenSSL, with no policy. Each object here guards its pointer against use after its
 * end.
 */
@NullMarked
package io.pollux.linux.openssl;

import org.jspecify.annotations.NullMarked;
