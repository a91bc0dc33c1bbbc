// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {MessageHashUtils} from "@openzeppelin/contracts/utils/cryptography/MessageHashUtils.sol";
import {SignatureChecker} from "@openzeppelin/contracts/utils/cryptography/SignatureChecker.sol";

/// @notice EIP-712 for code that is placed at an address without running a constructor.
abstract contract TypedData {
    function _domain() internal pure virtual returns (string memory name, string memory version);

    function _domainSeparator() internal view returns (bytes32) {
        (string memory name, string memory version) = _domain();
        return keccak256(
            abi.encode(
                keccak256("EIP712Domain(string name,string version,uint256 chainId,address verifyingContract)"),
                keccak256(bytes(name)),
                keccak256(bytes(version)),
                block.chainid,
                address(this)
            )
        );
    }

    function _digest(bytes memory message) internal view returns (bytes32) {
        return MessageHashUtils.toTypedDataHash(_domainSeparator(), keccak256(message));
    }

    /// An account with any code answers by ERC-1271 alone; one without, by ECDSA.
    function _signedBy(address signer, bytes memory message, bytes memory signature) internal view returns (bool) {
        return SignatureChecker.isValidSignatureNow(signer, _digest(message), signature);
    }
}
