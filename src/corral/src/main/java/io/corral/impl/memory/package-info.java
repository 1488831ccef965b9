/**
 * A node's memory budget: who may hold how much of it, and who waits for room.
 *
 * <p>The budget is enforced where bytes enter. Each cache has an {@code Account} for each kind of
 * work. A call takes a {@code Charge} from it on the caller's thread, and holds that until its
 * result has reached the caller. A value's charge is shared by its readers and its write to Redis,
 * and the last of them gives it back.
 *
 * <p>Nobody knows a value's size before it arrives. So {@code Intake} reserves room by the sizes
 * before it, and one MGET asks for no more entries than would fit if each had {@code maxValueSize}.
 * The event bus has no backpressure, so a node acks each large reply. A leader that has no room for
 * one refuses it, and the follower then finds the value in Redis.
 */
@NullMarked
package io.corral.impl.memory;

import org.jspecify.annotations.NullMarked;
