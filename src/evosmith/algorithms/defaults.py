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
    Then(Climb(by=Flip(), eager=True, sample=505), Tabu(by=Flip(), tenure=4, penalty=53.0, sample=440), at=0.62,
    near=0.076)
"""
PERMUTATION = """
    Restart(Evolve(Mutate(Active(), by=Either(Either(Either(Either(Insert(), Swap()), TwoOpt(nearest=8)),
    OrOpt(nearest=3)), TwoOpt(nearest=19)), moves=1.0), survive=Metropolis(temperature=0.01, epoch=840),
    repair=Clamp(), size=1, rest=True), grow=1.0, patience=3.7, hope=1.5e-06)
"""
TOUR = """
    Then(Evolve(Reproduce(Reinsert(Tournament(entrants=3), most=60), rate=1.0), survive=Diverse(share=0.0),
    repair=Clamp(), schedule=Shrink(last=16), size=4), DepthFirst(by=TwoOpt(), depth=313), at=0.643, near=0.123)
"""
