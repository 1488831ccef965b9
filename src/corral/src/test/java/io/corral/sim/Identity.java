package io.corral.sim;

/**
 * What a Redis server says of itself in INFO.
 *
 * @param id its {@code master_replid}, or 0 if it tells its scripts nothing
 * @param promoted whether it has a {@code master_replid2}
 * @param run its {@code run_id}
 * @param roleChanges how many commands have told it to change its role
 */
public record Identity(long id, boolean promoted, long run, int roleChanges) {
  public static final Identity UNTOLD = new Identity(0, false, 0, 0);

  public Identity restarted(long newId) {
    return id == 0 ? this : new Identity(newId, false, newId, 0);
  }

  public Identity backedUp(long newId) {
    return id == 0 ? this : new Identity(newId, false, run, roleChanges);
  }

  /** A Redis Cluster does that with no command. */
  public Identity demotedAndPromoted(long newId, boolean byCommand) {
    return id == 0 ? this : new Identity(newId, true, run, roleChanges + (byCommand ? 2 : 0));
  }
}
