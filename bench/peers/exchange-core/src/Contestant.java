interface Contestant {
    /** Applies every step, and returns the nanoseconds that exchange-core took. */
    long run(Steps steps, Executions executions);
}
