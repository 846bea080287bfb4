package types

// KdbTree is a partitioning of the plane, held as Presto's JSON for it.
type KdbTree string

// KdbTreeType holds [KdbTree] values.
var KdbTreeType = Define[KdbTree]("KdbTree", Varchar)

// SQLType returns [KdbTreeType].
func (KdbTree) SQLType() *Type { return KdbTreeType }
