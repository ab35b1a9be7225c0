"""The default algorithms, as the studies in studies/ bred them."""

NUMBERS = """
    IfSeparable(Lines(effort=119, sweeps=1, hope=7.6e-05), Then(QuasiNewton(memory=23, stride=0.752, thrift=0.0938,
    hope=0.00053), Alternate(Restart(Evolve(Covariance(sigma=0.111, pace=1.47, mirrored=True), survive=Replace(),
    repair=Reflect(), size=LogDim(factor=10.7)), grow=1.25, patience=10.0, hope=0.035), QuasiNewton(memory=17,
    stride=0.18, thrift=0.0202, hope=0.0963), share=0.28), at=0.19, near=0.0))
"""
SHORT = """
    IfSeparable(Then(QuasiNewton(memory=60, stride=0.275, thrift=0.107, hope=7.6e-05), Lines(effort=66, sweeps=1,
    hope=0.0132), at=0.0269, near=0.562), Then(QuasiNewton(memory=60, stride=0.752, thrift=0.114, hope=0.00871),
    Alternate(Restart(Evolve(Covariance(sigma=0.107, pace=1.86, mirrored=True), survive=Replace(), repair=Clamp(),
    size=LogDim(factor=4.2)), grow=1.0, patience=9.25, hope=1.0), QuasiNewton(memory=42, stride=0.752, thrift=0.1,
    hope=0.3), share=0.396), at=0.95, near=0.0))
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
