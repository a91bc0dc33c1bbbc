// SPDX-License-Identifier: Apache-2.0
pragma solidity ^0.8.28;

import {IERC5267} from "@openzeppelin/contracts/interfaces/IERC5267.sol";
import {ERC721} from "@openzeppelin/contracts/token/ERC721/ERC721.sol";
import {ERC721URIStorage} from "@openzeppelin/contracts/token/ERC721/extensions/ERC721URIStorage.sol";
import {ECDSA} from "@openzeppelin/contracts/utils/cryptography/ECDSA.sol";
import {TypedData} from "./TypedData.sol";

/// @notice ERC-8004's Identity registry, for the local chain only.
contract StandInIdentityRegistry is ERC721URIStorage, IERC5267, TypedData {
    struct MetadataEntry {
        string metadataKey;
        bytes metadataValue;
    }

    string private constant WALLET_KEY = "agentWallet";
    bytes32 private constant WALLET_TYPEHASH =
        keccak256("AgentWalletSet(uint256 agentId,address newWallet,address owner,uint256 deadline)");

    uint256 private agentCount;
    mapping(uint256 agentId => mapping(string metadataKey => bytes)) public getMetadata;

    event Registered(uint256 indexed agentId, string agentURI, address indexed owner);
    event URIUpdated(uint256 indexed agentId, string newURI, address indexed updatedBy);
    event MetadataSet(
        uint256 indexed agentId, string indexed indexedMetadataKey, string metadataKey, bytes metadataValue
    );

    modifier onlyController(uint256 agentId) {
        require(isAuthorizedOrOwner(msg.sender, agentId), "Not authorized");
        _;
    }

    constructor() ERC721("", "") {}

    function name() public pure override returns (string memory) {
        return "AgentIdentity";
    }

    function symbol() public pure override returns (string memory) {
        return "AGENT";
    }

    function getVersion() external pure returns (string memory) {
        return "2.0.0";
    }

    function eip712Domain()
        external
        view
        returns (bytes1, string memory, string memory, uint256, address, bytes32, uint256[] memory)
    {
        (string memory domainName, string memory version) = _domain();
        return (0x0f, domainName, version, block.chainid, address(this), 0, new uint256[](0));
    }

    function register() external returns (uint256) {
        return _register("", false);
    }

    function register(string memory agentURI) public returns (uint256) {
        return _register(agentURI, true);
    }

    function register(string memory agentURI, MetadataEntry[] memory metadata) external returns (uint256 agentId) {
        agentId = register(agentURI);
        for (uint256 i; i < metadata.length; i++) {
            _storeUnreserved(agentId, metadata[i].metadataKey, metadata[i].metadataValue);
        }
    }

    function setAgentURI(uint256 agentId, string calldata newURI) external onlyController(agentId) {
        _setTokenURI(agentId, newURI);
        emit URIUpdated(agentId, newURI, msg.sender);
    }

    function setMetadata(uint256 agentId, string memory metadataKey, bytes memory metadataValue)
        external
        onlyController(agentId)
    {
        _storeUnreserved(agentId, metadataKey, metadataValue);
    }

    function getAgentWallet(uint256 agentId) external view returns (address) {
        return address(bytes20(getMetadata[agentId][WALLET_KEY]));
    }

    function setAgentWallet(uint256 agentId, address newWallet, uint256 deadline, bytes calldata signature)
        external
        onlyController(agentId)
    {
        require(newWallet != address(0), "bad wallet");
        require(block.timestamp <= deadline, "expired");
        require(deadline <= block.timestamp + 5 minutes, "deadline too far");
        bytes memory consent = abi.encode(WALLET_TYPEHASH, agentId, newWallet, ownerOf(agentId), deadline);
        // Unlike USDC, this takes the key of an account that has code, as one with an EIP-7702 delegation has.
        (address key,,) = ECDSA.tryRecover(_digest(consent), signature);
        require(key == newWallet || _signedBy(newWallet, consent, signature), "invalid wallet sig");
        _store(agentId, WALLET_KEY, abi.encodePacked(newWallet));
    }

    function unsetAgentWallet(uint256 agentId) external onlyController(agentId) {
        _store(agentId, WALLET_KEY, "");
    }

    function isAuthorizedOrOwner(address spender, uint256 agentId) public view returns (bool) {
        return _isAuthorized(ownerOf(agentId), spender, agentId);
    }

    /// A new owner must not inherit the old owner's wallet.
    function _update(address to, uint256 agentId, address auth) internal override returns (address) {
        if (_ownerOf(agentId) != address(0)) _store(agentId, WALLET_KEY, "");
        return super._update(to, agentId, auth);
    }

    function _register(string memory agentURI, bool hasURI) private returns (uint256 agentId) {
        agentId = agentCount++;
        _safeMint(msg.sender, agentId);
        if (hasURI) _setTokenURI(agentId, agentURI);
        emit Registered(agentId, agentURI, msg.sender);
        _store(agentId, WALLET_KEY, abi.encodePacked(msg.sender));
    }

    function _storeUnreserved(uint256 agentId, string memory key, bytes memory value) private {
        require(keccak256(bytes(key)) != keccak256(bytes(WALLET_KEY)), "reserved key");
        _store(agentId, key, value);
    }

    function _store(uint256 agentId, string memory key, bytes memory value) private {
        getMetadata[agentId][key] = value;
        emit MetadataSet(agentId, key, key, value);
    }

    function _domain() internal pure override returns (string memory, string memory) {
        return ("ERC8004IdentityRegistry", "1");
    }
}
