package io.corral.impl.audit;

import java.util.List;

/**
 * A copy that differed from the origin, with no invalidation to explain it. Times are in
 * nanoseconds.
 *
 * @param age the copy's, when its check began
 * @param tags the first few
 * @param foundAt by the loop's clock
 */
public record Mismatch(String key, long age, List<String> tags, long foundAt) {}
