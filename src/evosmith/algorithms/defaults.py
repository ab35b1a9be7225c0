"""The default algorithms, as the studies in studies/ bred them. NUMBERS is the start of its study."""

NUMBERS = """
    IfSeparable(Then(QuasiNewton(memory=30, stride=0.2, thrift=0.1, hope=0.001), Lines(effort=110, sweeps=1,
    hope=0.001), at=0.03, near=0.1), IfSmooth(Then(QuasiNewton(memory=30, stride=0.5, thrift=0.1, hope=0.001),
    Alternate(Restart(Evolve(Covariance(sigma=0.15, pace=1.4, mirrored=True), survive=Replace(), repair=Clamp(),
    size=LogDim(factor=5.0)), grow=2.0, patience=4.0, hope=0.03), QuasiNewton(memory=30, stride=0.2, thrift=0.1,
    hope=0.1), share=0.5), at=0.15, near=0.0), Restart(Evolve(Covariance(sigma=0.15, pace=1.4, mirrored=True),
    survive=Replace(), repair=Clamp(), size=LogDim(factor=5.0)), grow=2.0, patience=4.0, hope=0.03), span=0.06,
    roughness=0.1))
"""
SHORT = """
    IfSmooth(QuasiNewton(memory=30, stride=0.2, thrift=0.1, hope=0.001), IfSeparable(Lines(effort=70, sweeps=1,
    hope=6e-05), Evolve(Covariance(sigma=0.15, pace=1.4, mirrored=True), survive=Replace(), repair=Clamp(),
    size=LogDim(factor=3.0))), span=0.06, roughness=0.1)
"""
BITS = """
    Then(Climb(by=Flip(), eager=True, sample=560), Tabu(by=Flip(), tenure=7, penalty=33.0), at=0.17, near=0.18)
"""
PERMUTATION = """
    Evolve(Mutate(Active(), by=Either(Either(OrOpt(), TwoOpt()), Swap()), moves=1.0),
    survive=Metropolis(temperature=Geometric(first=0.12, last=0.001)), repair=Clamp(), size=1)
"""
TOUR = """
    Evolve(Mix(Reinsert(Active(), most=47), Pheromone(alpha=1.7, beta=5.7, evaporation=0.42, elitism=0.36,
    nearest=15), share=0.55), repair=Clamp(), size=6, rest=True)
"""
